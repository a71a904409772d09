package viewer_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/viewer"
)

const token = "0123456789abcdef"

func newViewer(t *testing.T, w *store.World, opts *viewer.Options) *viewer.Handler {
	h, err := viewer.New(w, opts)
	st.Check(t, err)
	return h
}

// serve calls a handler directly, with no network.
func serve(h http.Handler, method, url string) *httptest.ResponseRecorder {
	r := httptest.NewRecorder()
	h.ServeHTTP(r, httptest.NewRequest(method, url, nil))
	return r
}

func TestOnlyAReadWithTheTokenAndAKnownHostIsAnswered(t *testing.T) {
	w := st.Open(t, st.Path(t, "private.db"), nil)
	h := newViewer(t, w, &viewer.Options{Token: token, Hosts: []string{"Map.example.com:443"}})
	for request, want := range map[string]int{
		"GET localhost/T/": 200, "GET 127.0.0.1:80/a/b/T/api/world": 200, "GET [::1]:80/T/main.js": 200, "GET [::1]/T/": 200,
		"GET map.example.com/T/": 200, "GET MAP.example.com.:8080/T/": 200, "HEAD localhost/T/api/world": 200,
		"GET example.com/T/api/world": 403, "GET localhost.example.com/T/": 403, "GET 127.0.0.1.example.com/T/": 403,
		"GET localhost/": 403, "GET localhost/api/world": 403, "GET localhost/Tx/api/world": 403, "GET localhost/api/world?T": 403,
		"POST localhost/T/api/world": 405, "PUT localhost/T/": 405, "OPTIONS localhost/T/": 405,
		"GET localhost/T/../api.go": 404, "GET localhost/T/none.js": 404, "GET localhost/T/api/none": 400,
	} {
		method, url, _ := strings.Cut(request, " ")
		r := serve(h, method, "http://"+strings.ReplaceAll(url, "T", token))
		st.Equal(t, request, r.Code, want)
		if body := r.Body.String(); want != 200 && strings.Contains(body, "private") || method == "HEAD" && body != "" {
			t.Errorf("%s was answered with %q", request, body)
		}
		policy := r.Header().Get("Content-Security-Policy")
		st.Equal(t, policy, strings.HasPrefix(policy, "default-src 'none';") && !strings.Contains(policy, "unsafe"), true)
		st.Equal(t, "headers", r.Header().Get("Referrer-Policy")+" "+r.Header().Get("X-Content-Type-Options"), "no-referrer nosniff")
	}
}

func TestItCanBeMountedUnderAnyPrefix(t *testing.T) {
	h := newViewer(t, st.Open(t, st.Path(t, "world.db"), nil), nil)
	for _, mounted := range []http.Handler{h, http.StripPrefix("/admin/map", h), http.StripPrefix("/admin/map/", h)} {
		url := "http://localhost/admin/map/" + h.Token()
		st.Equal(t, "redirect", serve(mounted, "GET", url).Header().Get("Location"), h.Token()+"/")
		st.Equal(t, "page", serve(mounted, "GET", url+"/").Header().Get("Content-Type"), "text/html; charset=utf-8")
		st.Equal(t, "API", serve(mounted, "GET", url+"/api/world").Code, 200)
	}
}

func TestTokensDifferAndBadOptionsAreRefused(t *testing.T) {
	w := st.Open(t, st.Path(t, "world.db"), nil)
	first, second := newViewer(t, w, nil), newViewer(t, w, nil)
	st.Equal(t, "same token", first.Token() == second.Token(), false)
	for _, o := range []viewer.Options{{Token: "short"}, {Token: token + "/"}, {Hosts: []string{""}}, {Hosts: []string{"https://example.com/"}}, {CacheBytes: -1}, {CacheBytes: 16<<20 - 1}} {
		if _, err := viewer.New(w, &o); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
}

func TestItShowsTheWholeWorldUntilThatCloses(t *testing.T) {
	w := st.Open(t, st.Path(t, "world.db"), nil)
	nether := st.Dimension(t, w, "nether", schema.Shape{SizeX: 512, MaxY: 128})
	h := newViewer(t, nether, nil)
	st.Check(t, nether.Close())
	url := "http://localhost/" + h.Token() + "/api/world"
	const want = `[{"name":"","wrapX":0,"wrapZ":0,"minY":null,"maxY":null},{"name":"nether","wrapX":512,"wrapZ":0,"minY":0,"maxY":128}]`
	if got := serve(h, "GET", url).Body.String(); !strings.Contains(got, want) {
		t.Error(got)
	}
	st.Check(t, w.Close())
	st.Equal(t, "once closed", serve(h, "GET", url).Code, http.StatusBadGateway)
}
