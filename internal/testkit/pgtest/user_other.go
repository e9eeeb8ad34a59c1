//go:build !linux

package pgtest

import "os/exec"

// unprivileged only makes cmd run in dir: only on Linux may the tests run as root.
func unprivileged(cmd *exec.Cmd, dir string) error {
	cmd.Dir = dir
	return nil
}
