package steps

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// A Pair is text like "A=B". Names can have = in them, as oak_log[axis=y] does, so
// only a block table can tell where it splits.
type Pair string

// ParsePair checks that text can be split at all.
func ParsePair(text string) (Pair, error) {
	if len(Pair(text).splits()) == 0 {
		return "", errors.New("expected two blocks with = between them")
	}
	return Pair(text), nil
}

type split struct {
	left, right string
	bracketed   bool // the = is inside [ ]
}

func (p Pair) splits() (all []split) {
	text, depth := string(p), 0
	for i, r := range text {
		switch {
		case r == '[':
			depth++
		case r == ']':
			depth = max(depth-1, 0)
		case r == '=' && i > 0 && i < len(text)-1:
			all = append(all, split{text[:i], text[i+1:], depth > 0 && strings.Contains(text[i:], "]")})
		}
	}
	return all
}

// splitWith returns the one split that check accepts. An = inside brackets counts
// only if no other does.
func (p Pair) splitWith(check func(left, right string) error) (left, right string, err error) {
	for _, bracketed := range []bool{false, true} {
		var accepted []split
		for _, d := range p.splits() {
			if d.bracketed != bracketed {
				continue
			}
			if refusal := check(d.left, d.right); refusal == nil {
				accepted = append(accepted, d)
			} else if !bracketed {
				err = cmp.Or(err, refusal)
			}
		}
		if len(accepted) == 1 {
			return accepted[0].left, accepted[0].right, nil
		}
		if len(accepted) > 1 {
			return "", "", fmt.Errorf("it could start with %q or with %q; give an id instead", accepted[0].left, accepted[1].left)
		}
	}
	return "", "", cmp.Or(err, errors.New("expected two blocks with = between them"))
}

// A Surface says whether heightmaps are to count a block.
type Surface struct {
	Block   string
	Surface bool
}

// ParseSurface parses text like "fern=false".
func ParseSurface(text string) (Surface, error) {
	if i := strings.LastIndex(text, "="); i > 0 {
		if value := strings.ToLower(strings.TrimSpace(text[i+1:])); value == "true" || value == "false" {
			return Surface{text[:i], value == "true"}, nil
		}
	}
	return Surface{}, errors.New("expected NAME=true or NAME=false")
}
