// Package pgtest starts throwaway PostgreSQL clusters on loopback, for tests.
// A test that asks for one is skipped under -short, or if PostgreSQL is missing: see harness.Missing.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"moudserver/internal/testkit/harness"
)

// Password is the password in every cluster's URL.
const Password = "throwaway-secret"

// A Cluster is a running PostgreSQL server, with fsync on.
type Cluster struct {
	Addr string // host:port
	URL  string // of its first database

	bin, dir string
	crash    func()
}

var shared struct {
	once    sync.Once
	cluster *Cluster
	err     error
}

// Shared returns the URL of a new, empty database, in a cluster that the whole
// test binary shares. TestMain must call Main.
func Shared(t testing.TB) string {
	t.Helper()
	bin := binaries(t)
	shared.once.Do(func() { shared.cluster, shared.err = start(bin) })
	harness.Check(t, shared.err)
	name := "db" + strings.ToLower(rand.Text())
	Exec(t, shared.cluster.URL, "CREATE DATABASE "+name)
	return url(shared.cluster.Addr, name)
}

// Main is harness.Main, and then removes the shared cluster if a test has started it.
func Main(m *testing.M) {
	harness.Main(m)
	if shared.cluster != nil {
		shared.cluster.remove()
	}
}

// Start makes a cluster that lasts as long as the test.
func Start(t testing.TB) *Cluster {
	t.Helper()
	c, err := start(binaries(t))
	harness.Check(t, err)
	t.Cleanup(c.remove)
	return c
}

// Restart stops the server as a crash would, and returns once it has recovered.
func (c *Cluster) Restart(t testing.TB) {
	t.Helper()
	c.crash()
	if err := c.serve(); err != nil {
		t.Error(err)
	}
}

// Exec runs SQL on a connection of its own, and scans any results from its first row.
func Exec(t testing.TB, url, sql string, results ...any) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	harness.Check(t, err)
	defer conn.Close(ctx)
	if len(results) > 0 {
		err = conn.QueryRow(ctx, sql).Scan(results...)
	} else {
		_, err = conn.Exec(ctx, sql)
	}
	harness.Check(t, err)
}

func url(addr, database string) string {
	return "postgres://moud:" + Password + "@" + addr + "/" + database + "?sslmode=disable"
}

// Binaries returns the folder of PostgreSQL's programs, or "" if it is not installed.
func Binaries() string {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(initdb)
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	return ""
}

func binaries(t testing.TB) string {
	t.Helper()
	harness.Slow(t, "starts PostgreSQL")
	bin := Binaries()
	if bin == "" {
		harness.Missing(t, "PostgreSQL's initdb is neither on PATH nor under /usr/lib/postgresql")
	}
	return bin
}

func freeAddr() (string, error) {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return probe.Addr().String(), probe.Close()
}

func start(bin string) (c *Cluster, err error) {
	c = &Cluster{bin: bin}
	if c.dir, err = os.MkdirTemp("", "pgtest"); err != nil {
		return nil, err
	}
	if err := c.create(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(c.dir))
	}
	return c, nil
}

func (c *Cluster) create() error {
	initdb, err := c.command("initdb", "--username=moud", "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8")
	if err != nil {
		return err
	}
	if out, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, out)
	}
	if c.Addr, err = freeAddr(); err != nil {
		return err
	}
	c.URL = url(c.Addr, "postgres")
	return c.serve()
}

func (c *Cluster) command(name string, args ...string) (*exec.Cmd, error) {
	cmd := exec.Command(filepath.Join(c.bin, name), append([]string{"-D", c.dir}, args...)...)
	return cmd, unprivileged(cmd, c.dir)
}

func (c *Cluster) serve() error {
	host, port, _ := net.SplitHostPort(c.Addr)
	server, err := c.command("postgres", "-h", host, "-p", port, "-k", "")
	if err == nil {
		c.crash, err = launch(server, c.URL)
	}
	return err
}

// launch starts a server and waits until it answers at url. The function stops
// it at once, with no checkpoint.
func launch(server *exec.Cmd, url string) (crash func(), err error) {
	var log strings.Builder
	server.Stderr = &log
	if err := server.Start(); err != nil {
		return func() {}, err
	}
	exited := make(chan struct{})
	go func() { _ = server.Wait(); close(exited) }()
	crash = func() {
		_ = server.Process.Signal(syscall.SIGQUIT) // it may have stopped already
		<-exited
	}
	for limit := time.After(time.Minute); ; {
		conn, err := pgx.Connect(context.Background(), url)
		if err == nil {
			return crash, conn.Close(context.Background())
		}
		select {
		case <-exited:
			return crash, fmt.Errorf("%s stopped:\n%s", server.Path, &log)
		case <-limit:
			crash()
			return crash, fmt.Errorf("%s did not start: %w", server.Path, err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (c *Cluster) remove() {
	c.crash()
	_ = os.RemoveAll(c.dir)
}
