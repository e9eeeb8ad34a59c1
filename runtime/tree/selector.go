package tree

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Selector picks instances, much as one in CSS picks elements:
// "Folder#enemies > Part.lava[transparency<1]".
type Selector []step

// A step is the part of a selector that describes one instance.
type step struct {
	direct bool // it is a child of the previous step's instance, and not just below it
	tests  []func(*Instance) bool
}

// maxSteps lets a set of steps be the bits of one number.
const maxSteps = 63

// selectorPart matches what may come next. Its groups are a class, a tag, a
// name, and a property with its operator and value.
var selectorPart = regexp.MustCompile(`^(?:\s*>\s*|\s+|\*|` + selectorWord + `|\.` + selectorWord + `|#` + selectorWord + `|\[\s*(\w+)\s*([!<>]?=|[<>])\s*([^\]]*?)\s*\])`)

const selectorWord = `([^\s>.#\[\]*,:]+)`

// ParseSelector reads a selector, or says where it goes wrong.
func ParseSelector(text string) (Selector, error) {
	s := Selector{{}}
	for rest := strings.TrimSpace(text); rest != ""; {
		part, last := selectorPart.FindStringSubmatch(rest), &s[len(s)-1]
		if part == nil {
			return nil, fmt.Errorf("the selector cannot be read from %.40q on", rest)
		}
		rest = rest[len(part[0]):]
		if gap := strings.TrimSpace(part[0]); gap != "" && gap != ">" {
			test, err := parseTest(part)
			if err != nil {
				return nil, err
			}
			last.tests = append(last.tests, test)
		} else if len(last.tests) > 0 {
			s = append(s, step{direct: gap == ">"})
		} else if !last.direct {
			last.direct = true
		} else {
			return nil, fmt.Errorf("the selector %.40q has '>' twice in a row", text)
		}
	}
	if len(s[len(s)-1].tests) == 0 || len(s) > maxSteps {
		return nil, fmt.Errorf("the selector %.40q must have 1 to %d steps, and end in one", text, maxSteps)
	}
	return s, nil
}

func parseTest(part []string) (func(*Instance) bool, error) {
	switch className, tag, name, property := part[1], part[2], part[3], part[4]; {
	case tag != "":
		return func(i *Instance) bool { return i.HasTag(tag) }, nil
	case name != "":
		return func(i *Instance) bool { return i.name == name }, nil
	case property != "":
		return parseComparison(property, part[5], strings.Trim(part[6], `"'`))
	default:
		class := ClassNamed(cmp.Or(className, AnyInstance.Name))
		if class == nil {
			return nil, fmt.Errorf("'%s' in the selector is not a class", className)
		}
		return func(i *Instance) bool { return i.IsA(class) }, nil
	}
}

// outcomes holds the results of a three-way comparison that satisfy each operator.
var outcomes = map[string][]int{"=": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}

func parseComparison(property, operator, want string) (func(*Instance) bool, error) {
	number, err := strconv.ParseFloat(want, 64)
	isNumber, orders := err == nil, strings.ContainsAny(operator, "<>")
	switch {
	case !slices.ContainsFunc(ClassNames(), func(name string) bool { return classes[name].Property(property) != nil }):
		return nil, fmt.Errorf("'%s' in the selector is not a property of any class", property)
	case orders && !isNumber:
		return nil, fmt.Errorf("%s in the selector compares numbers, got %.40q", operator, want)
	}
	satisfying := outcomes[operator]
	return func(i *Instance) bool {
		p := i.class.Property(property)
		if p == nil {
			return false
		}
		var got string
		switch v := i.Get(p).(type) {
		case Number:
			return isNumber && slices.Contains(satisfying, cmp.Compare(float64(v), number))
		case String:
			got = string(v)
		case Bool:
			got = strconv.FormatBool(bool(v))
		case *Instance:
			got = v.name
		case nil:
			got = "nil"
		default:
			return false
		}
		return !orders && slices.Contains(satisfying, strings.Compare(got, want))
	}, nil
}

// Below visits every descendant of root in the order of Descendants, with
// whether s picks it. Only what is below root counts towards a match.
func (s Selector) Below(root *Instance) iter.Seq2[*Instance, bool] {
	return func(yield func(*Instance, bool) bool) { s.visit(root, 1, yield) }
}

// visit goes through parent's subtree. Bit n of open says that a child of parent may be step n.
func (s Selector) visit(parent *Instance, open uint64, yield func(*Instance, bool) bool) bool {
	for child := range parent.Children() {
		var next uint64
		for n, step := range s {
			if open&(1<<n) == 0 {
				continue
			}
			if !step.direct {
				next |= 1 << n
			}
			if !slices.ContainsFunc(step.tests, func(test func(*Instance) bool) bool { return !test(child) }) {
				next |= 2 << n
			}
		}
		if !yield(child, next>>len(s) != 0) || !s.visit(child, next&^(1<<len(s)), yield) {
			return false
		}
	}
	return true
}
