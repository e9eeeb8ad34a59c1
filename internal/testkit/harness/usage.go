package harness

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Resident returns the bytes of memory that the process has now. It needs Linux.
func (p *Process) Resident() int { return p.stat("statm", 2) * os.Getpagesize() }

// Private is Resident without the pages of files, such as the program's own.
func (p *Process) Private() int { return p.Resident() - p.stat("statm", 3)*os.Getpagesize() }

// CPU returns the processor time that the process has used, to 10 ms. It needs Linux.
func (p *Process) CPU() time.Duration {
	return time.Duration(p.stat("stat", 14)+p.stat("stat", 15)) * 10 * time.Millisecond
}

// programName may have spaces in it.
var programName = regexp.MustCompile(`\(.*\)`)

// stat returns a field of /proc/PID/FILE, by its number in proc(5).
func (p *Process) stat(file string, field int) int {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.PID(), file))
	if err != nil {
		p.t.Fatalf("%v\n%s", err, p.Stderr.tail())
	}
	number, _ := strconv.Atoi(strings.Fields(programName.ReplaceAllString(string(text), "name"))[field-1])
	return number
}
