package main

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"moudserver/internal/host"
	"moudserver/persist/backend/fleet/postgres"
)

const catalogUsage = "use a fleet's data: a postgres:// `URL`, or the path of a SQLite file"

// catalogOrEnv keeps the URL, which may hold a password, out of flag defaults and so out of --help.
func catalogOrEnv(flag string) string { return cmp.Or(flag, os.Getenv(host.CatalogVariable)) }

// checkCatalogURLs refuses a PostgreSQL URL that is not the value of --catalog.
// Taken for a folder or a name, it would show its password in errors and on the disk.
func checkCatalogURLs(args []string) error {
	flag := ""
	for _, arg := range args {
		if name, value, joined := strings.Cut(arg, "="); joined && strings.HasPrefix(name, "-") {
			flag, arg = name, value
		}
		if postgres.IsURL(arg) && flag != "--catalog" {
			return errors.New("a postgres:// URL goes after --catalog, or in $" + host.CatalogVariable)
		}
		flag = arg
	}
	return nil
}
