//go:build race

package harness

// Tests under the race detector drive a binary that has it too.
func init() { buildFlags = append(buildFlags, "-race") }
