package lru_test

import (
	"testing"

	"github.com/voxeldb/voxeldb/internal/base/lru"
)

func TestTheLeastRecentlyUsedValuesMakeRoom(t *testing.T) {
	type cache = *lru.Cache[rune, rune]
	for name, test := range map[string]struct {
		then func(cache)
		want string
	}{
		"a full cache keeps all":     {func(cache) {}, "abc"},
		"the oldest goes first":      {func(c cache) { c.Put('d', 'd', 10) }, "bcd"},
		"a read counts as a use":     {func(c cache) { c.Get('a'); c.Put('d', 'd', 10) }, "acd"},
		"a large value takes more":   {func(c cache) { c.Put('d', 'd', 11) }, "cd"},
		"too large a value":          {func(c cache) { c.Put('d', 'd', 31) }, ""},
		"replacing frees its bytes":  {func(c cache) { c.Put('b', 'B', 5); c.Put('d', 'd', 5) }, "aBcd"},
		"deleting frees their bytes": {func(c cache) { c.DeleteFunc(func(k rune) bool { return k > 'a' }); c.Put('d', 'd', 20) }, "ad"},
		"clearing frees all":         {func(c cache) { c.Clear(); c.Put('a', 'A', 15); c.Put('d', 'd', 15) }, "Ad"},
	} {
		c := lru.New[rune, rune](30)
		for _, key := range "abc" {
			c.Put(key, key, 10)
		}
		test.then(c)
		var got []rune
		for _, key := range "abcd" {
			if value, found := c.Get(key); found {
				got = append(got, value)
			}
		}
		if string(got) != test.want {
			t.Errorf("%s: the cache has %q, want %q", name, string(got), test.want)
		}
	}
}
