package pgtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"

	"moudserver/internal/testkit/harness"
)

// Pooled starts PgBouncer, in transaction mode, in front of the database at direct.
// In the URL that it returns, the connection for LISTEN bypasses the pooler.
func Pooled(t testing.TB, direct string) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		harness.Missing(t, "pgbouncer is not on PATH")
	}
	database, err := pgx.ParseConfig(direct)
	harness.Check(t, err)
	addr, err := freeAddr()
	harness.Check(t, err)
	dir, err := os.MkdirTemp("", "pgbouncer")
	harness.Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	host, port, _ := net.SplitHostPort(addr)
	settings := fmt.Sprintf("[databases]\n* = host=%s port=%d user=%s\n[pgbouncer]\nlisten_addr = %s\nlisten_port = %s\n"+
		"unix_socket_dir =\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n",
		database.Host, database.Port, database.User, host, port)
	harness.Check(t, os.WriteFile(filepath.Join(dir, "pgbouncer.ini"), []byte(settings), 0o644))

	cmd := exec.Command(program, "pgbouncer.ini")
	harness.Check(t, unprivileged(cmd, dir))
	pooled := url(addr, database.Database)
	stop, err := launch(cmd, pooled)
	harness.Check(t, err)
	t.Cleanup(stop)
	return fmt.Sprintf("%s&listen_port=%d", pooled, database.Port)
}
