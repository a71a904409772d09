package webmap

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
)

//go:embed page
var page embed.FS

// contentTypes does not depend on the system's table, which may have scripts as plain text.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
	".png":  "image/png",
}

// commonHeaders are on every answer. No referrer may be sent, as the URL has the token.
var commonHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
	"Referrer-Policy":              "no-referrer",
	"X-Content-Type-Options":       "nosniff",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Cache-Control":                "no-store",
}

// Config says what a [Handler] shows, and to whom. Package viewer documents the last three fields.
type Config struct {
	Source mapdata.Source
	Path   string // of the world, or its URL; empty if it has neither

	Token      string
	Hosts      []string
	CacheBytes int64
}

// A Handler serves the page and the API.
type Handler struct {
	source      mapdata.Source
	name, path  string // of the world, for people and for commands
	shell       shell
	token       string
	hosts       []string
	cache       *cache
	slow, quick *gate
}

var validToken = regexp.MustCompile(`^[A-Za-z0-9_-]{16,}$`)

// New returns a handler, which needs no closing.
func New(c Config) (*Handler, error) {
	const defaultCacheBytes = 64 << 20
	h := &Handler{
		source: c.Source, shell: shellOf(runtime.GOOS), token: cmp.Or(c.Token, rand.Text()),
		cache: newCache(cmp.Or(c.CacheBytes, defaultCacheBytes)), slow: newGate(workers()), quick: newGate(1),
	}
	if !validToken.MatchString(h.token) {
		return nil, errors.New("the token must be at least 16 letters, digits, dashes or underscores")
	}
	for _, host := range c.Hosts {
		if hostName(host) == "" || strings.ContainsAny(host, "/*@ ") {
			return nil, fmt.Errorf("%.64q is not a host name, such as map.example.com", host)
		}
		h.hosts = append(h.hosts, hostName(host))
	}
	var err error
	h.name, h.path, err = identify(c.Path)
	return h, err
}

// Token returns the secret that must be in the path of each request.
func (h *Handler) Token() string { return h.token }

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range commonHeaders {
		w.Header().Set(name, value)
	}
	rest, found := h.afterToken(r.URL.Path)
	switch {
	case !h.allows(r.Host):
		http.Error(w, "This map is not served under that host name. Allow it with --host, or with viewer.Options.Hosts.", http.StatusForbidden)
	case !found:
		http.Error(w, "This address lacks the map's token. Open the whole URL that was printed when the map was started.", http.StatusForbidden)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "The map only reads.", http.StatusMethodNotAllowed)
	case rest == "": // The page's URLs are relative. So is this one, since a prefix may have been stripped.
		w.Header().Set("Location", h.token+"/")
		w.WriteHeader(http.StatusTemporaryRedirect)
	case strings.HasPrefix(rest, "/api/"):
		h.serveAPI(r, strings.TrimPrefix(rest, "/api/")).send(w, r)
	default:
		pageFile(cmp.Or(rest[1:], "index.html")).send(w, r)
	}
}

// afterToken returns what follows the segment of a path that is the token.
func (h *Handler) afterToken(urlPath string) (rest string, found bool) {
	end := 0
	for segment := range strings.SplitSeq(urlPath, "/") {
		if end += len(segment); subtle.ConstantTimeCompare([]byte(segment), []byte(h.token)) == 1 {
			return urlPath[end:], true
		}
		end++
	}
	return "", false
}

// allows refuses the names that another site could point at this machine. It cannot do that with an address.
func (h *Handler) allows(host string) bool {
	name := hostName(host)
	_, err := netip.ParseAddr(name)
	return err == nil || name == "localhost" || slices.Contains(h.hosts, name)
}

func hostName(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.ToLower(strings.TrimSuffix(strings.Trim(host, "[]"), "."))
}

func pageFile(name string) response {
	content, err := page.ReadFile("page/" + name)
	if err != nil {
		return response{status: http.StatusNotFound, contentType: "text/plain; charset=utf-8", body: []byte("The map has no such file.\n")}
	}
	return response{status: http.StatusOK, contentType: contentTypes[path.Ext(name)], body: content}
}

// A response is made whole before it is sent, so that a slow client holds nothing else up.
type response struct {
	status           int
	contentType      string
	body             []byte
	partial, damaged bool
}

func (resp response) send(w http.ResponseWriter, r *http.Request) {
	if resp.partial {
		w.Header().Set(PartialHeader, "1")
	}
	if resp.damaged {
		w.Header().Set(DamagedHeader, "1")
	}
	if resp.body != nil {
		w.Header().Set("Content-Type", resp.contentType)
		w.Header().Set("Content-Length", strconv.Itoa(len(resp.body)))
	}
	w.WriteHeader(resp.status)
	if r.Method != http.MethodHead && resp.body != nil {
		_, _ = w.Write(resp.body) // It fails only if the client has gone.
	}
}
