package syntax

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5"
)

// FromJSON converts one JSON value to msgpack, without recursion. It splits
// the text itself, since json.Decoder's tokens alone take five times as long.
func FromJSON(data []byte) ([]byte, error) {
	text := string(data)
	counts, err := countJSON(text)
	if err != nil {
		return nil, err
	}
	if !json.Valid(data) {
		return nil, fmt.Errorf("malformed JSON: %w", json.Unmarshal(data, new(json.RawMessage)))
	}
	var out Buffer
	enc := msgpack.NewEncoder(&out)
	for token, rest := nextJSON(text); len(token) > 0 && err == nil; token, rest = nextJSON(rest) {
		switch token[0] {
		case '[':
			err, counts = enc.EncodeArrayLen(int(counts[0])), counts[1:]
		case '{':
			err, counts = enc.EncodeMapLen(int(counts[0]/2)), counts[1:]
		case ']', '}':
		case 'n':
			err = enc.EncodeNil()
		case 't', 'f':
			err = enc.EncodeBool(token[0] == 't')
		case '"':
			err = encodeJSONString(enc, token)
		default:
			err = encodeJSONNumber(enc, token)
		}
	}
	return out.Bytes, err
}

// countJSON returns the number of keys and values in each array and object, in
// the order that they open. It enforces the depth limit but does not check syntax.
func countJSON(text string) ([]int32, error) {
	var counts []int32
	var open []int // indexes into counts
	total := 0
	for token, rest := nextJSON(text); len(token) > 0; token, rest = nextJSON(rest) {
		if token[0] == ']' || token[0] == '}' {
			open = open[:max(0, len(open)-1)]
			continue
		}
		if total++; total > MaxBytes {
			return nil, ErrTooLong
		}
		if len(open) > 0 {
			counts[open[len(open)-1]]++
		}
		if token[0] == '[' || token[0] == '{' {
			if len(open) == MaxDepth {
				return nil, ErrTooDeep
			}
			open, counts = append(open, len(counts)), append(counts, 0)
		}
	}
	return counts, nil
}

// nextJSON splits a bracket, string or literal off text, dropping separators.
// The token is empty at the end of the text.
func nextJSON(text string) (token, rest string) {
	for len(text) > 0 && isSeparator(text[0]) {
		text = text[1:]
	}
	if len(text) == 0 {
		return "", ""
	}
	n := 1
	switch text[0] {
	case '[', ']', '{', '}':
	case '"':
		for ; n < len(text) && text[n] != '"'; n++ {
			if text[n] == '\\' {
				n++
			}
		}
		n = min(n+1, len(text))
	default:
		for n < len(text) && !isSeparator(text[n]) && text[n] != ']' && text[n] != '}' {
			n++
		}
	}
	return text[:n], text[n:]
}

func isSeparator(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

func encodeJSONString(enc *msgpack.Encoder, quoted string) error {
	const longestEscape = len(`\u0000`)
	content := quoted[1 : len(quoted)-1]
	if len(content) > longestEscape*MaxBytes {
		return ErrTooLong
	}
	if !strings.Contains(content, `\`) && utf8.ValidString(content) {
		return enc.EncodeString(content)
	}
	var s string
	if err := json.Unmarshal([]byte(quoted), &s); err != nil {
		return err
	}
	return enc.EncodeString(s)
}

func encodeJSONNumber(enc *msgpack.Encoder, text string) error {
	integer := !strings.ContainsAny(text, ".eE") && text != "-0"
	if integer {
		if i, err := strconv.ParseInt(text, 10, 64); err == nil {
			return enc.EncodeInt(i)
		}
		if u, err := strconv.ParseUint(text, 10, 64); err == nil {
			return enc.EncodeUint(u)
		}
	}
	// JavaScript writes whole floats below 1e21 without a point, so a longer
	// integer is accepted if a float64 prints as the same digits.
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || integer && strconv.FormatFloat(f, 'f', -1, 64) != text {
		return fmt.Errorf("JSON number %.40s does not fit in 64 bits; write it as a string", text)
	}
	return enc.EncodeFloat64(f)
}
