package postgres

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"moudserver/persist/backend/fleet/catalog"
)

const (
	connectTimeout = 3 * time.Second
	idleTimeout    = time.Minute
)

// errURL quotes nothing, since any part of a malformed URL may be the password.
var errURL = errors.New("the catalog URL is malformed: write postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
	"with any of @ / ? # % and spaces in the user or password percent-encoded")

// IsURL reports whether a catalog's address names a PostgreSQL database.
func IsURL(address string) bool {
	return strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")
}

// parse returns the settings of the pool, and of the connection that listens.
// The parameters listen_host, listen_port and listen_dbname let that one bypass
// a pooler.
func parse(address string) (*pgxpool.Config, *pgx.ConnConfig, error) {
	// A stray delimiter would turn part of the password into a host or a
	// database, which errors do name.
	_, rest, _ := strings.Cut(address, "://")
	if at := strings.LastIndex(rest, "@"); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, nil, errURL
	}
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		return nil, nil, explain(address)
	}
	config.MaxConns, config.MaxConnIdleTime = catalog.Connections, idleTimeout
	conn := config.ConnConfig
	conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // names no statement on the server
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, connectTimeout)
	params := conn.RuntimeParams
	params["application_name"] = cmp.Or(params["application_name"], "moudserver")

	host, port, database := params["listen_host"], params["listen_port"], params["listen_dbname"]
	for _, name := range []string{"listen_host", "listen_port", "listen_dbname"} {
		delete(params, name)
	}
	listener := conn.Copy()
	listener.Database = cmp.Or(database, listener.Database)
	if host != "" || port != "" {
		number, err := strconv.ParseUint(cmp.Or(port, strconv.Itoa(int(conn.Port))), 10, 16)
		if err != nil {
			return nil, nil, errors.New("listen_port in the catalog URL is not a port number")
		}
		redirect(listener, cmp.Or(host, conn.Host), uint16(number))
	}
	return config, listener, nil
}

func redirect(config *pgx.ConnConfig, host string, port uint16) {
	config.Host, config.Port = host, port
	if config.TLSConfig != nil {
		config.TLSConfig.ServerName = host
	}
	for _, fallback := range config.Fallbacks {
		fallback.Host, fallback.Port = host, port
	}
}

// explain finds what is wrong with an address by parsing it again without its secrets.
func explain(address string) error {
	parsed, err := url.Parse(address)
	if err != nil {
		return errURL
	}
	query := parsed.Query()
	query.Del("password")
	query.Del("sslpassword")
	parsed.User, parsed.RawQuery = nil, query.Encode()
	if _, err := pgxpool.ParseConfig(parsed.String()); errors.Unwrap(err) != nil {
		return errors.Join(errURL, errors.Unwrap(err))
	}
	return errURL
}
