package components_test

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/errs"
)

func entry(o components.Owner, name string, value components.Raw) components.Entry {
	return components.Entry{Owner: o, Name: name, Value: value}
}

func setOf(t testing.TB, entries ...components.Entry) *components.Set {
	t.Helper()
	s := new(components.Set)
	for _, e := range entries {
		if err := s.Put(e); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestSetsAndTheirClonesMatchAModel(t *testing.T) {
	type key struct {
		owner components.Owner
		name  string
	}
	type modelled struct {
		set   *components.Set
		model map[key]components.Entry
	}
	owners := []components.Owner{0, 1, 127, 128, 256, 1023, 1024, 32767, components.WholeChunk}
	names := []string{"a", "b", strings.Repeat("c", 32), strings.Repeat("d", 256)}
	values := []components.Raw{raw("c0"), raw("cc01"), nested(300)}

	rapid.Check(t, func(t *rapid.T) {
		sets := []modelled{{new(components.Set), map[key]components.Entry{}}}
		pick := func(t *rapid.T) (modelled, key) {
			return sets[rapid.IntRange(0, len(sets)-1).Draw(t, "set")],
				key{rapid.SampledFrom(owners).Draw(t, "owner"), rapid.SampledFrom(names).Draw(t, "name")}
		}
		same := func(t *rapid.T, got, want any) {
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
		sorted := func(m modelled) []components.Entry {
			return slices.SortedFunc(maps.Values(m.model), func(a, b components.Entry) int {
				return cmp.Or(cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Name, b.Name))
			})
		}
		t.Repeat(map[string]func(*rapid.T){
			"put": func(t *rapid.T) {
				for range rapid.IntRange(1, 8).Draw(t, "puts") {
					m, k := pick(t)
					m.model[k] = entry(k.owner, k.name, rapid.SampledFrom(values).Draw(t, "value"))
					same(t, m.set.Put(m.model[k]), nil)
				}
			},
			"delete": func(t *rapid.T) {
				m, k := pick(t)
				_, had := m.model[k]
				delete(m.model, k)
				same(t, m.set.Delete(k.owner, k.name), had)
			},
			"clone": func(t *rapid.T) {
				m, _ := pick(t)
				sets = append(sets[max(0, len(sets)-2):], modelled{m.set.Clone(), maps.Clone(m.model)})
			},
			"reload": func(t *rapid.T) {
				m, _ := pick(t)
				size := m.set.MemoryBytes()
				data, _ := m.set.AppendBinary(nil)
				same(t, m.set.UnmarshalBinary(data), nil)
				clear(data)
				same(t, m.set.MemoryBytes(), size)
			},
			"read": func(t *rapid.T) {
				m, k := pick(t)
				want, had := m.model[k]
				value, found := m.set.Get(k.owner, k.name)
				same(t, found, had)
				same(t, value, want.Value)
				own := slices.DeleteFunc(sorted(m), func(e components.Entry) bool { return e.Owner != k.owner })
				same(t, m.set.Has(k.owner), len(own) > 0)
				same(t, slices.Collect(m.set.Of(k.owner)), slices.Collect(slices.Values(own)))
			},
		})
		// All gives up ownership, so calling it at every step would hide a Clone that does not.
		for _, m := range sets {
			same(t, m.set.Len(), len(m.model))
			same(t, slices.Collect(m.set.All()), sorted(m))
		}
	})
}

func TestNilSetReadsAsEmpty(t *testing.T) {
	var s *components.Set
	_, found := s.Get(0, "a")
	equal(t, found || s.Has(0), false)
	equal(t, s.Len()+s.MemoryBytes(), 0)
	equal(t, slices.AppendSeq(slices.Collect(s.All()), s.Of(0)), nil)
	data, _ := s.AppendBinary(nil)
	equal(t, data, []byte{0x90})
	equal(t, s.Clone().Put(entry(0, "a", raw("01"))), nil)
}

func TestIterationIgnoresChangesMadeMeanwhile(t *testing.T) {
	want := []components.Entry{entry(5, "a", raw("01")), entry(5, "b", raw("02")), entry(5, "c", raw("03"))}
	for _, all := range []bool{false, true} {
		s := setOf(t, want...)
		entries := s.Of(5)
		if all {
			entries = s.All()
		}
		var got []components.Entry
		for e := range entries {
			got = append(got, e)
			s.Delete(5, "b")
			equal(t, s.Put(entry(5, "c", raw("00"))), nil)
			equal(t, s.Put(entry(components.WholeChunk, "late", raw("00"))), nil)
		}
		equal(t, got, want)
	}
}

func TestClonesAndReadsRunConcurrently(t *testing.T) {
	want := []components.Entry{entry(5, "a", raw("01"))}
	s := setOf(t, want...)
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			mine, clone := entry(5, "a", components.Raw{byte(i)}), s.Clone()
			equal(t, clone.Put(mine), nil)
			equal(t, slices.Collect(clone.All()), []components.Entry{mine})
			equal(t, slices.Collect(s.All()), want)
		})
	}
	wg.Wait()
}

func TestPutRefusesBadEntries(t *testing.T) {
	s := setOf(t, entry(components.WholeChunk, "a", raw("01")))
	wantError(t, s.Put(entry(components.WholeChunk+1, "a", raw("01"))), "owner 32769")
	wantError(t, s.Put(entry(0, "", raw("01"))), "empty")
	wantTooLarge(t, s.Put(entry(0, strings.Repeat("n", components.MaxNameBytes+1), raw("01"))))
	wantTooLarge(t, s.Put(entry(0, "a", make(components.Raw, components.MaxValueBytes+1))))
	equal(t, s.Len(), 1)
	equal(t, s.Has(65535) || s.Delete(65535, "a"), false)
}

func TestSetLimitIsExact(t *testing.T) {
	const entries, listHeader, entryOverhead = 16, 3, 9
	value := make(components.Raw, components.MaxSetBytes/entries-entryOverhead)
	s := setOf(t)
	for o := range components.Owner(entries - 1) {
		equal(t, s.Put(entry(o, "a", value)), nil)
	}
	wantTooLarge(t, s.Put(entry(99, "a", value[listHeader-1:])))
	equal(t, s.Has(99), false)
	equal(t, s.Put(entry(99, "a", value[listHeader:])), nil)
	equal(t, s.Put(entry(0, "a", value)), nil)
	wantTooLarge(t, s.Put(entry(99, "a", value)))
	equal(t, s.MemoryBytes()>>20, components.MaxSetBytes>>20)

	s.Delete(0, "a")
	equal(t, s.Put(entry(99, "a", value)), nil)
	equal(t, s.MemoryBytes()>>20, (entries-1)*16)
}

func TestSetEncodingIsStable(t *testing.T) {
	s := setOf(t, entry(components.WholeChunk, "a", raw("c0")), entry(5, "b", raw("cc01")), entry(5, "a", raw("c3")))
	data, err := s.AppendBinary([]byte{0xee})
	equal(t, err, nil)
	equal(t, components.Raw(data), raw("ee 93  93 05 a161 c401c3  93 05 a162 c402cc01  93 cd8000 a161 c401c0"))
}

func TestDamagedSetsAreCorrupt(t *testing.T) {
	damaged := map[string][]byte{
		"not an array":    raw("c0"),
		"huge count":      raw("dd ffffffff"),
		"huge value":      raw("91 93 05 a161 c6ffffffff"),
		"trailing bytes":  raw("90 00"),
		"wide integer":    raw("91 93 cc05 a161 c401c3"),
		"two fields":      raw("91 92 05 a161 c401c3"),
		"owner too high":  raw("91 93 cd8001 a161 c401c3"),
		"negative owner":  raw("91 93 ff a161 c401c3"),
		"empty name":      raw("91 93 05 a0 c401c3"),
		"long name":       raw("91 93 05 da0401" + strings.Repeat("61", 1025) + "c401c3"),
		"invalid value":   raw("91 93 05 a161 c40191"),
		"deep value":      append(raw("91 93 05 a161 c50202"), nested(513)...),
		"repeated entry":  raw("92 93 05 a161 c401c3 93 05 a161 c401c3"),
		"owners unsorted": raw("92 93 05 a161 c401c3 93 04 a162 c401c3"),
		"names unsorted":  raw("92 93 05 a162 c401c3 93 05 a161 c401c3"),
	}
	want := []components.Entry{entry(1, "a", raw("01")), entry(300, "b", raw("02"))}
	s := setOf(t, want...)
	whole, _ := s.AppendBinary(nil)
	for n := range whole {
		damaged["cut to "+string(whole[:n])] = whole[:n]
	}
	for name, data := range damaged {
		if err := s.UnmarshalBinary(data); !errors.Is(err, errs.ErrCorrupt) {
			t.Errorf("%q: got %v, want ErrCorrupt", name, err)
		}
	}
	equal(t, slices.Collect(s.All()), want)
}
