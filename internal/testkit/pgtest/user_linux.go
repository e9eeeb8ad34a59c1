package pgtest

import (
	"os"
	"os/exec"
	"syscall"
)

const nobody = 65534

// unprivileged makes cmd run in dir, and end if the test binary dies. PostgreSQL
// refuses to run as root, so under root cmd runs as nobody, who is made dir's owner.
func unprivileged(cmd *exec.Cmd, dir string) error {
	cmd.Dir = dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return nil
	}
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return os.Chown(dir, nobody, nobody)
}
