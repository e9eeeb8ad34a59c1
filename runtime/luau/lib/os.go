package lib

import (
	"fmt"
	"math"
	"strings"
	"time"

	"moudserver/runtime/luau/vm"
)

func (s *state) osFunctions() functions {
	return functions{"clock": s.clock, "time": s.time, "date": s.date, "difftime": osDifftime}
}

func (s *state) clock(t *vm.Thread) int { return returnNumber(t, s.Clock()) }

func osDifftime(t *vm.Thread) int {
	return returnNumber(t, float64(toInt64(t.CheckNumber(1)))-float64(toInt64(t.OptNumber(2, 0))))
}

// time reads a date table as UTC. It has no answer before 1970.
func (s *state) time(t *vm.Thread) int {
	if t.Arg(1).IsNil() {
		return returnNumber(t, float64(s.Now().Unix()))
	}
	date := t.CheckTable(1)
	field := func(name string, fallback int) int {
		if f, ok := date.Field(name).ToNumber(); ok {
			return toInt(f)
		}
		if fallback < 0 {
			t.Errorf("field '%s' missing in date table", name)
		}
		return fallback
	}
	clock := field("sec", 0) + 60*field("min", 0) + 3600*field("hour", 12)
	day, month, year := field("day", -1), field("month", -1), field("year", -1)
	midnight := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Unix()
	if midnight < 0 || midnight+int64(clock) < 0 {
		return t.Return(vm.Nil)
	}
	return returnNumber(t, float64(midnight+int64(clock)))
}

// lastSecond is about the end of the last year that fits 32 bits.
const lastSecond = math.MaxInt32 * 31556952

func (s *state) date(t *vm.Thread) int {
	format, utc := strings.CutPrefix(beforeZero(t.OptString(1, "%c")), "!")
	now := s.Now()
	seconds := toInt64(t.OptNumber(2, float64(now.Unix())))
	if seconds < 0 && !utc || seconds < -lastSecond || seconds > lastSecond {
		return t.Return(vm.Nil)
	}
	zone := now.Location()
	if utc {
		zone = gmt
	}
	when := time.Unix(seconds, 0).In(zone)
	if format == "*t" {
		return t.Return(dateTable(when))
	}
	var out []byte
	for {
		plain, rest, _ := strings.Cut(format, "%")
		if rest == "" {
			return t.Return(adopt(add(t, out, format)))
		}
		text := conversion(when, rest[0])
		require(t, text != "", 1, "invalid conversion specifier")
		out, format = add(t, add(t, out, plain), text), rest[1:]
		t.Poll()
	}
}

var gmt = time.FixedZone("GMT", 0)

func dateTable(when time.Time) vm.Value {
	table := vm.NewTable(0, 9)
	for name, n := range map[string]int{
		"year": when.Year(), "month": int(when.Month()), "day": when.Day(), "yday": when.YearDay(), "wday": int(when.Weekday()) + 1,
		"hour": when.Hour(), "min": when.Minute(), "sec": when.Second(),
	} {
		table.SetField(name, vm.Int(n))
	}
	table.SetField("isdst", vm.Bool(when.IsDST()))
	return table.Value()
}

var timeLayouts = [256]string{
	'a': "Mon", 'A': "Monday", 'b': "Jan", 'B': "January", 'd': "02", 'H': "15", 'I': "03", 'j': "002", 'm': "01",
	'M': "04", 'p': "PM", 'S': "05", 'x': "01/02/06", 'X': "15:04:05", 'y': "06", 'z': "-0700", 'Z': "MST", '%': "%",
}

// conversion returns what strftime writes for the letter in the C locale, or "" if Luau does not allow it.
func conversion(when time.Time, letter byte) string {
	weekday := int(when.Weekday())
	switch letter {
	case 'c':
		return fmt.Sprint(when.Format("Mon Jan _2 15:04:05 "), when.Year())
	case 'Y':
		return fmt.Sprint(when.Year())
	case 'w':
		return fmt.Sprint(weekday)
	case 'U':
		return fmt.Sprintf("%02d", (when.YearDay()+6-weekday)/7)
	case 'W':
		return fmt.Sprintf("%02d", (when.YearDay()+6-(weekday+6)%7)/7)
	}
	return when.Format(timeLayouts[letter])
}
