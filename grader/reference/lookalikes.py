"""Formulas from outside the lecture that get written in place of its own."""

# By the arguments that they take: one number at a time, a vector, or labels and predictions.
ELEMENTWISE = {
    "the absolute value": "Abs(z)",
    "the sign of z": "sign(z)",
    "the exponential": "exp(z)",
    "the tangent, tan": "tan(z)",
    "the arctangent": "atan(z)",
    "the hyperbolic sine": "sinh(z)",
    "the hyperbolic cosine": "cosh(z)",
    "the slope of the tangent, tan": "1/cos(z)**2",
    "softsign, z / (1 + |z|)": "z/(1 + Abs(z))",
    "z times sigmoid(z)": "z/(1 + exp(-z))",
    "a ReLU capped at 1": "Piecewise((1, z > 1), (z, z > 0), (0, True))",
    "a ReLU capped at 6": "Piecewise((6, z > 6), (z, z > 0), (0, True))",
    "z clipped to [-1, 1]": "Piecewise((1, z > 1), (z, z > -1), (-1, True))",
    "the sigmoid's rule for a slope, applied to tanh": "tanh(z)*(1 - tanh(z))",
    "tanh's rule for a slope, applied to the sigmoid": "1 - 1/(1 + exp(-z))**2",
}
VECTOR = {
    "the logarithm of the softmax": "z - log(Total(exp(z)))",
    "a sigmoid of each score": "1/(1 + exp(-z))",
    "sigmoids scaled to add up to 1": "1/(1 + exp(-z))/Total(1/(1 + exp(-z)))",
}
LOSS = {
    "the root of the mean squared error": "sqrt(Mean((y_true - y_pred)**2))",
    "the mean absolute error": "Mean(Abs(y_true - y_pred))",
    "the slope of the absolute error": "sign(y_pred - y_true)",
    "binary cross-entropy, added up over the classes": (
        "Mean(Total(-y_true*log(y_pred) - (1 - y_true)*log(1 - y_pred)))"
    ),
    "the entropy of the predictions": "Mean(Total(-y_pred*log(y_pred)))",
    "each example's squared error, not its slope": "(y_true - y_pred)**2",
    "each entry's loss, not its slope": "-y_true*log(y_pred)",
    "each example's loss, not its slope": "-y_true*log(y_pred) - (1 - y_true)*log(1 - y_pred)",
}
PROBABILITY = {"the slope with respect to z rather than y_pred": "y_pred - y_true"}

# Other right ways to write a function. Slips in these are looked for as well.
SPELLINGS = {
    "tanh": (
        "(exp(z) - exp(-z))/(exp(z) + exp(-z))",
        "2/(1 + exp(-2*z)) - 1",
        "(exp(2*z) - 1)/(exp(2*z) + 1)",
    ),
    "leaky_relu": ("Max(z, alpha*z)",),
    "softplus": ("Max(z, 0) + log(1 + exp(-Abs(z)))",),
    "softmax": ("exp(z - RowMax(z))/Total(exp(z - RowMax(z)))",),
    "tanh_derivative": ("1/cosh(z)**2", "4/(exp(z) + exp(-z))**2"),
    "softplus_derivative": ("exp(z)/(1 + exp(z))", "1/(1 + exp(-z))"),
    "mse_derivative": ("-2*(y_true - y_pred)", "2*(y_pred - y_true)"),
    "binary_cross_entropy_derivative": (
        "-y_true/y_pred + (1 - y_true)/(1 - y_pred)",
        "(y_pred - y_true)/(y_pred*(1 - y_pred))",
    ),
}
