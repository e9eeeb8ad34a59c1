package gateway

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// requestsPerPlayer is how many HTTP connections a browser opens to load a page.
const requestsPerPlayer = 6

// clientAddress returns where a request came from. Each proxy appends its own
// peer to X-Forwarded-For, so the entries before the last untrusted one may be
// forged by the client.
func (p *policy) clientAddress(r *http.Request) netip.Addr {
	address := parseAddress(r.RemoteAddr)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		earlier := parseAddress(strings.TrimSpace(hop))
		if !p.trusts(address) || !earlier.IsValid() {
			break
		}
		address = earlier
	}
	return address
}

func (p *policy) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(p.proxies, func(proxy netip.Prefix) bool { return proxy.Contains(address) })
}

// parseAddress reads an address with or without a port. Other text gives the zero Addr.
func parseAddress(text string) netip.Addr {
	address, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

// countRequests caps the connections of one address that have not become
// WebSockets. The limit on those that have is applied later, where it can be explained.
func (s *Server) countRequests(c net.Conn, state http.ConnState) {
	address := parseAddress(c.RemoteAddr().String())
	if s.policy.trusts(address) {
		return
	}
	switch state {
	case http.StateNew:
		if s.requests.add(address, 1) > requestsPerPlayer*s.world.Config().Limits.ConnectionsPerAddress {
			c.Close()
		}
	case http.StateHijacked, http.StateClosed:
		s.requests.add(address, -1)
	}
}

// addressCounts counts connections by address. It is safe for concurrent use.
type addressCounts struct {
	mu     sync.Mutex
	counts map[netip.Prefix]int
}

// add changes the count of an address, and returns the new one.
func (c *addressCounts) add(address netip.Addr, n int) int {
	// One IPv6 subscriber has a whole /64 to choose from.
	subscriber, _ := address.Prefix(min(address.BitLen(), 64))
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts == nil {
		c.counts = map[netip.Prefix]int{}
	}
	c.counts[subscriber] += n
	count := c.counts[subscriber]
	if count == 0 {
		delete(c.counts, subscriber)
	}
	return count
}
