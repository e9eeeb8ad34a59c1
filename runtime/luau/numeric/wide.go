// Package numeric holds the elementary functions, rounded to the nearest float64 in all but rare cases.
//
// Go's own are often a unit or more off in the last place, where the C library under Luau is
// not: math.Log10(1000) is below 3. These work in twice the precision and round once, so scripts
// get Luau's digits on every platform. All are safe for concurrent use.
package numeric

import "math"

// A wide is a double-double, of about 106 bits: the exact sum hi+lo, where hi is that sum rounded.
type wide struct{ hi, lo float64 }

var one = wide{1, 0}

// sum returns a+b exactly.
func sum(a, b float64) wide {
	s := a + b
	fromB := s - a
	return wide{s, (a - (s - fromB)) + (b - fromB)}
}

// ordered returns a+b exactly, given that a is zero or no smaller than b.
func ordered(a, b float64) wide {
	s := a + b
	return wide{s, b - (s - a)}
}

// product returns a*b exactly. The conversion keeps the compiler from fusing it into a later sum.
func product(a, b float64) wide {
	p := float64(a * b)
	return wide{p, math.FMA(a, b, -p)}
}

func (a wide) neg() wide { return wide{-a.hi, -a.lo} }

func (a wide) add(b wide) wide {
	s := sum(a.hi, b.hi)
	return ordered(s.hi, s.lo+(a.lo+b.lo))
}

func (a wide) mul(b wide) wide {
	p := product(a.hi, b.hi)
	return ordered(p.hi, p.lo+(a.hi*b.lo+a.lo*b.hi))
}

func (a wide) div(b wide) wide {
	q := a.hi / b.hi
	return ordered(q, (math.FMA(-q, b.hi, a.hi)+(a.lo-q*b.lo))/b.hi)
}

// series sums first, first*x/divisor(1), that times x/divisor(2), and so on. It builds the tables.
func series(first, x wide, divisor func(n float64) float64) wide {
	total, term := first, first
	for n := 1.0; math.Abs(term.hi) > 0x1p-110; n++ {
		term = term.mul(x).div(wide{divisor(n), 0})
		total = total.add(term)
	}
	return total
}
