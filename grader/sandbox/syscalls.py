"""The system calls that confined code may make. Any other fails with "Operation not permitted"."""

import errno
import os
import tempfile

_ALLOWED = """
    read readv pread64 write writev pwrite64 lseek _llseek close dup dup2 dup3 pipe pipe2
    fsync fdatasync ftruncate flock poll ppoll select pselect6 sendfile
    epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir umask
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap mmap2 munmap mremap mprotect madvise msync membarrier
    futex futex_time64 set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid gettid getppid getuid geteuid getgid getegid getrlimit getrandom uname sysinfo
    exit exit_group
"""
_CLONE_THREAD = 0x10000
# F_SETOWN and its relatives are left out, since they make the kernel signal another process.
_FCNTL_COMMANDS = (0, 1, 2, 3, 4, 1030)  # F_DUPFD, F_[GS]ETFD, F_[GS]ETFL, F_DUPFD_CLOEXEC
_IOCTL_COMMANDS = (0x5401, 0x5421, 0x5450, 0x5451)  # TCGETS, FIONBIO, FIONCLEX, FIOCLEX


def compile_filter() -> bytes:
    """The seccomp program, built once so that each child only has to load it."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: object) -> None:
        # Each architecture lacks some of the names.
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in _ALLOWED.split():
        allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a read-only open empty the file.
        allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    for name, commands in (("fcntl", _FCNTL_COMMANDS), ("ioctl", _IOCTL_COMMANDS)):
        for command in commands:
            allow(name, seccomp.Arg(1, seccomp.EQ, command))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    # Threads, but no processes. The flags of clone3 cannot be inspected, so libc is sent to clone.
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    # OpenMP aborts if it may not choose its core, so it is told that it has.
    rules.add_rule(seccomp.ERRNO(0), "sched_setaffinity")
    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()
