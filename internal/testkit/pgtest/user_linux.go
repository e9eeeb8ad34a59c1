package pgtest

import (
	"os"
	"os/exec"
	"syscall"
)

const nobody = 65534

// unprivileged makes cmd run as nobody if the test runs as root, which
// PostgreSQL refuses, in dir, which it is given. The process ends if the test binary dies.
func unprivileged(cmd *exec.Cmd, dir string) error {
	cmd.Dir = dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return nil
	}
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return os.Chown(dir, nobody, nobody)
}
