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

// Pooled starts PgBouncer, in transaction mode, before the database at direct.
// The URL that it returns sends the connection that listens past it.
func Pooled(t testing.TB, direct string) string {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		harness.Missing(t, "pgbouncer is not on PATH")
	}
	database, err := pgx.ParseConfig(direct)
	check(err)
	addr, err := freeAddr()
	check(err)
	dir, err := os.MkdirTemp("", "pgbouncer")
	check(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	host, port, _ := net.SplitHostPort(addr)
	settings := fmt.Sprintf("[databases]\n* = host=%s port=%d user=%s\n[pgbouncer]\nlisten_addr = %s\nlisten_port = %s\n"+
		"unix_socket_dir =\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n",
		database.Host, database.Port, database.User, host, port)
	check(os.WriteFile(filepath.Join(dir, "pgbouncer.ini"), []byte(settings), 0o644))

	cmd := exec.Command(program, "pgbouncer.ini")
	check(unprivileged(cmd, dir))
	pooled := url(addr, database.Database)
	stop, err := launch(cmd, pooled)
	check(err)
	t.Cleanup(stop)
	return fmt.Sprintf("%s&listen_port=%d", pooled, database.Port)
}
