package components_test

import "testing"

func TestEqualValuesShareACanonicalForm(t *testing.T) {
	for want, forms := range map[string][]string{
		"01":                              {"cc01", "d001", "d3 0000000000000001"},
		"ff":                              {"d0ff", "d2 ffffffff"},
		"ccc8":                            {"d1 00c8"},
		"ca 3f800000":                     {"cb 3ff0000000000000"},
		"ca 80000000":                     {"cb 8000000000000000"},
		"ca 7fc00000":                     {"cb 7ff8000000000001", "ca ffc00001"},
		"cb 3fb999999999999a":             nil,
		"a1 61":                           {"d9 01 61", "db 00000001 61"},
		"c4 01 61":                        {"c5 0001 61"},
		"d4 05 07":                        {"c7 01 05 07"},
		"c7 00 05":                        {"c8 0000 05"},
		"d6ff 00000001":                   {"d7ff 0000000000000001", "c70cff 00000000 0000000000000001"},
		"92 c0 c3":                        {"dc 0002 c0 c3"},
		"82 a26161 01 a162 02":            {"de 0002 a162 02 d9026161 01"},
		"83 a17a c0 01 c0 02c0":           {"83 02c0 cc01c0 a17ac0"},
		"81 a161 03":                      {"83 a161 01 a161 02 d90161 03"},
		"91 81 82 0100 0200 82 0300 0400": {"91 81 82 0200 0100 82 0400 0300"},
	} {
		for _, form := range append(forms, want) {
			got, err := raw(form).Canonical()
			equal(t, err, nil)
			equal(t, got, raw(want))
		}
	}
}
