package rowtest

import "testing"

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		want, got string
		equal     bool
	}{
		{`{"a":1e21,"b":1.0}`, `{"a":1e+21, "b":1}` + "\n", true},
		{`{"a":"\u00e9"}`, `{"a":"é"}`, true},
		{`{"a":18446744073709551615}`, `{"a":18446744073709551614}`, false},
		{`{"a":1,"b":2}`, `{"b":2,"a":1}`, false},
		{`{"a":1}`, `{"a":"1"}`, false},
		{`{"a":null}`, `{"a":[]}`, false},
		{`{"a":[1]}`, `{"a":[1,1]}`, false},
		{`{"a":1}`, `{"a":1}}`, false},
		{"{}\n{}\n", "{}\n", false},
		{"", "{}\n", false},
	} {
		if err := Compare([]byte(c.want), []byte(c.got)); (err == nil) != c.equal {
			t.Errorf("Compare(%s, %s) = %v", c.want, c.got, err)
		}
	}
}
