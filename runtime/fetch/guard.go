package fetch

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// internet6 holds every public IPv6 address, but for those of nat64.
	internet6 = netip.MustParsePrefix("2000::/3")
	// nat64 addresses end in the IPv4 address that a translator passes them on to.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")

	// reserved are the ranges, beyond those that package netip knows, that are not the public internet.
	reserved = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),        // this network
		netip.MustParsePrefix("100.64.0.0/10"),    // carrier NAT, and some clouds' own services
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
		netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
		netip.MustParsePrefix("192.0.2.0/24"),     // documentation
		netip.MustParsePrefix("192.88.99.0/24"),   // 6to4 relays
		netip.MustParsePrefix("198.18.0.0/15"),    // benchmarking
		netip.MustParsePrefix("198.51.100.0/24"),  // documentation
		netip.MustParsePrefix("203.0.113.0/24"),   // documentation
		netip.MustParsePrefix("240.0.0.0/4"),      // future use
		netip.MustParsePrefix("2001::/23"),        // protocol assignments, Teredo among them
		netip.MustParsePrefix("2001:db8::/32"),    // documentation
		netip.MustParsePrefix("2002::/16"),        // 6to4
		netip.MustParsePrefix("3fff::/20"),        // documentation
	}
)

// normalize returns the one spelling of an address that prefixes match.
func normalize(ip netip.Addr) netip.Addr { return ip.WithZone("").Unmap() }

// public reports whether an address is on the public internet.
func public(ip netip.Addr) bool {
	if ip = normalize(ip); nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && (ip.Is4() || internet6.Contains(ip)) &&
		!slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(ip) })
}

// An Exception lets requests reach an address that is not public. Its text is a
// host name or an address, with or without a port, or a range such as 10.0.0.0/8.
type Exception struct {
	name   string // allows whatever this host name resolves to
	prefix netip.Prefix
	port   uint16 // 0 for any
}

var hostName = regexp.MustCompile(`^([a-z0-9_-]+\.)*[a-z0-9_-]*[a-z][a-z0-9_-]*$`)

func canonical(host string) string { return strings.TrimSuffix(strings.ToLower(host), ".") }

// UnmarshalText implements encoding.TextUnmarshaler.
func (e *Exception) UnmarshalText(text []byte) error {
	host, valid := string(text), true
	*e = Exception{}
	if bare, port, err := net.SplitHostPort(host); err == nil {
		n, err := strconv.ParseUint(port, 10, 16)
		host, e.port, valid = bare, uint16(n), err == nil && n > 0
	}
	if ip, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		e.prefix = netip.PrefixFrom(normalize(ip), normalize(ip).BitLen())
	} else if e.prefix, err = netip.ParsePrefix(host); err != nil {
		e.name = canonical(host)
		valid = valid && hostName.MatchString(e.name)
	}
	if !valid {
		return fmt.Errorf(`%q is not a host, a host and port, or a range: write it as "localhost:8080", "10.1.2.3" or "10.0.0.0/8"`, text)
	}
	return nil
}

// permitted reports whether a request for host may connect to the address that it resolved to.
func permitted(exceptions []Exception, host string, to netip.AddrPort) bool {
	return public(to.Addr()) || slices.ContainsFunc(exceptions, func(e Exception) bool {
		matches := e.name != "" && e.name == canonical(host) || e.prefix.Contains(normalize(to.Addr()))
		return matches && (e.port == 0 || e.port == to.Port())
	})
}

// A RefusedError says that a request led to an address that is not public.
type RefusedError struct{ Address netip.AddrPort }

func (e *RefusedError) Error() string {
	return fmt.Sprintf("%s is a private address; to reach it, list it in place.toml under [http] allow", e.Address)
}
