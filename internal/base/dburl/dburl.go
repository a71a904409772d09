// Package dburl tells the URL of a world in PostgreSQL from a file's path, and keeps its
// password out of messages.
//
// It reads a URL as libpq does, but refuses any in which a part of the password could pass for
// a host, a database or a parameter, because the errors of a connection quote those.
package dburl

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	anyScheme = regexp.MustCompile(`(?is)^[\s"']*(jdbc:)?(postg|pgsql|psql)[\w+]*(:/|(:|//).*@)`)
	parts     = regexp.MustCompile(`^(postgres(?:ql)?://)(?:([^@/?:=]*)(?::[^@/?]*)?@)?([^@/?=]*)(/[^@?=]*)?(?:\?([^@]*))?$`)
	oneHost   = regexp.MustCompile(`^(\[[^\]]*\]|[^:\[\]]*)(:\d*)?$`)
	// A setting is the name of a parameter that is unlikely to be the rest of a password with & in it.
	setting = regexp.MustCompile(`^(ssl[a-z]*|[a-z]+(_[a-z]+)+|options|passfile|password|service|servicefile|timezone)$`)
)

// shownKeys are the parameters that say where a world is. Messages leave out all others.
var shownKeys = []string{"host", "port", "user", "dbname", "search_path", "world"}

// unreadable stands for a URL in which the password cannot be found.
const unreadable = "postgres://..."

var errMalformed = errors.New("the URL is not valid, and is not shown as it may hold a password; " +
	"write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE?world=NAME, and percent-encode any of @ / ? & = % within a part")

// Is reports whether path is meant as a URL, even a mistyped one.
func Is(path string) bool { return anyScheme.MatchString(path) }

// Redact returns path as a message may show it.
func Redact(path string) string {
	if !Is(path) {
		return path
	}
	u, err := Parse(path)
	if err != nil {
		return unreadable
	}
	return u.String()
}

// A URL names a database, and perhaps a world in it.
type URL struct {
	Database string // the URL without the world, and with its password
	World    string

	shown string // Database without its password
}

// String returns the URL without its password.
func (u URL) String() string {
	if u.World == "" {
		return u.shown
	}
	return withParameter(u.shown, "world="+strings.ReplaceAll(url.QueryEscape(u.World), "+", "%20"))
}

func withParameter(base, pair string) string {
	if strings.Contains(base, "?") {
		return base + "&" + pair
	}
	return base + "?" + pair
}

// Parse reads the URL of a database or of a world. Its errors do not quote it.
func Parse(text string) (u URL, err error) {
	m := parts.FindStringSubmatch(text)
	if m == nil {
		return URL{}, errMalformed
	}
	scheme, user, hosts, database, query := m[1], m[2], m[3], m[4], m[5]
	for host := range strings.SplitSeq(hosts, ",") {
		if !oneHost.MatchString(host) {
			return URL{}, errMalformed
		}
	}
	if user != "" {
		user += "@"
	}
	u.Database, _, _ = strings.Cut(text, "?")
	u.shown = scheme + user + hosts + database
	afterPassword := false
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		key, value, _ := strings.Cut(pair, "=")
		shown := slices.Contains(shownKeys, key)
		if strings.Count(pair, "=") != 1 || afterPassword && !shown && !setting.MatchString(key) {
			return URL{}, errMalformed
		}
		afterPassword = strings.HasSuffix(key, "password")
		if key == "world" {
			if u.World != "" {
				return URL{}, errors.New("the URL names two worlds")
			}
			if u.World, err = url.PathUnescape(value); err != nil {
				return URL{}, errMalformed
			}
			continue
		}
		if u.Database = withParameter(u.Database, pair); shown {
			u.shown = withParameter(u.shown, pair)
		}
	}
	return u, nil
}

// ParseWorld is [Parse] for a URL that must name a world.
func ParseWorld(text string) (URL, error) {
	u, err := Parse(text)
	if err == nil && u.World == "" {
		err = fmt.Errorf("%v names no world; add the parameter world=NAME, and quote the URL in a shell", u)
	}
	return u, err
}
