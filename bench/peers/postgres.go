package main

import (
	"fmt"
	"strings"

	"moudserver/internal/testkit/pgtest"
)

// postgres is the one cluster that Nakama and moudserver's fleet share. It starts on first use.
type postgres struct {
	scope     scope
	cluster   *pgtest.Cluster
	databases int
}

// newDatabase returns the URL of an empty database, which lasts as long as t.
func (p *postgres) newDatabase(t scope) string {
	if p.cluster == nil {
		p.cluster = pgtest.Start(p.scope)
		for _, setting := range []string{"shared_buffers = '1GB'", "max_wal_size = '8GB'", "max_connections = 200"} {
			pgtest.Exec(t, p.cluster.URL, "ALTER SYSTEM SET "+setting)
		}
		p.cluster.Restart(t)
	}
	p.databases++
	name := fmt.Sprint("bench", p.databases)
	pgtest.Exec(t, p.cluster.URL, "CREATE DATABASE "+name)
	t.Cleanup(func() { pgtest.Exec(t, p.cluster.URL, "DROP DATABASE "+name+" WITH (FORCE)") })
	return strings.Replace(p.cluster.URL, "/postgres?", "/"+name+"?", 1)
}
