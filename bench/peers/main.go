// Peers runs the same workloads on moudserver and on each peer that is present,
// taking turns, and prints the medians as a Markdown table. From the repository, on Linux:
//
//	go run ./bench/peers [-nakama PATH] [-rows REGEXP] [-runs 3] [-duration 1s]
//
// Every server is a throwaway one on loopback. docs/performance.md has the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"syscall"
	"time"

	"moudserver/internal/testkit/harness"
)

type options struct {
	nakama, binary    string
	rows, systems     *regexp.Regexp
	runs              int
	duration, sustain time.Duration
	profiles, million int // how many keys have a profile, and how many a score
}

func main() {
	o := options{rows: regexp.MustCompile(""), systems: regexp.MustCompile(""), profiles: 10_000}
	flag.StringVar(&o.nakama, "nakama", "", "`path` of a Nakama binary")
	flag.StringVar(&o.binary, "moudserver", "", "`path` of a binary to measure, in place of building one")
	flag.TextVar(o.rows, "rows", o.rows, "run the rows whose names match this `regexp`")
	flag.TextVar(o.systems, "peers", o.systems, "run the peers whose names match this `regexp`")
	flag.IntVar(&o.runs, "runs", 3, "runs of each row on each system")
	flag.DurationVar(&o.duration, "duration", time.Second, "length of a run")
	flag.DurationVar(&o.sustain, "sustain", 30*time.Second, "length of the one run of a sustained row")
	flag.IntVar(&o.million, "million", 1_000_000, "keys in the rows that call for a million")
	list := flag.Bool("list", false, "list the rows, and run nothing")
	flag.Parse()
	log.SetFlags(0)
	switch {
	case flag.NArg() > 0:
		log.Fatalf("unexpected argument %q", flag.Arg(0))
	case o.runs < 1 || o.duration <= 0 || o.million < 10 || o.sustain <= 0 || max(o.sustain, o.duration) > time.Minute:
		log.Fatal("-runs must be at least 1, -million at least 10, and -duration and -sustain over 0 and at most 1m")
	case *list:
		for _, s := range o.suites() {
			for _, r := range s.rows {
				fmt.Printf("%-18s %s\n", r.name, r.title)
			}
		}
		return
	}

	ctx, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer release()
	c := &command{ctx: ctx}
	harness.WithBinary(func() {
		c.scope(func(t scope) { compare(t, o, os.Stdout) })
	})
	if c.failed.Load() {
		os.Exit(1)
	}
}
