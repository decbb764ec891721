package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAgg(t *testing.T) {
	const trips = "../../testdata/trips.parquet"
	server := httptest.NewServer(http.FileServer(http.Dir("../../testdata")))
	defer server.Close()
	for _, c := range []struct {
		args           []string
		status         int
		stdout, stderr string
	}{
		{[]string{trips, "count(*)", "count(tip)", "sum(id)"}, 0, `{"count(*)":12,"count(tip)":9,"sum(id)":78}` + "\n", ""},
		{[]string{"--by", "city,paid", trips, "max(km)", "--format", "csv", "--where", "city != 'Oslo'", "--stats"}, 0,
			"city,paid,max(km)\nKyoto,true,14.7\nLisbon,false,9.3\nLisbon,true,3.1\n", `"rows_returned":7`},
		{[]string{trips, "--by", "paid"}, 0, `{"paid":false}` + "\n" + `{"paid":true}` + "\n", ""},
		{[]string{server.URL + "/trips.parquet?key=1", "min(rider)"}, 0, `{"min(rider)":"Aiko"}` + "\n", ""},
		{[]string{server.URL + "/none?key=1", "count(*)"}, exitFailed, "", "/none: HTTP 404 Not Found\n"},
		{[]string{trips, "sum(far)"}, exitFailed, "", `the nearest name is "fare"`},
		{[]string{trips, "count(distinct city)"}, 0, `{"count(distinct city)":3}` + "\n", ""},
		{[]string{trips, "sum(distinct km)"}, exitUsage, "", "only count takes distinct"},
		{[]string{trips, trips, "count(*)"}, 0, `{"count(*)":24}` + "\n", ""},
		{[]string{trips, "fare", "count(*)"}, exitUsage, "", "is not count(*)"},
		{[]string{trips}, exitUsage, "", "name an aggregate"},
		{[]string{"count(*)", trips, "max(id)"}, 0, `{"count(*)":12,"max(id)":12}` + "\n", ""},
		{[]string{"sum(distinct km)", trips}, exitUsage, "", "only count takes distinct"},
		{[]string{"none", "count(*)"}, exitFailed, "", "none"},
		{[]string{"count(*)"}, exitUsage, "", "PATH is missing"},
		{nil, exitUsage, "", "PATH is missing"},
	} {
		var stdout, stderr strings.Builder
		status := run(t.Context(), append([]string{"agg"}, c.args...), nil, &stdout, &stderr)
		if status != c.status || stdout.String() != c.stdout || !strings.Contains(stderr.String(), c.stderr) {
			t.Errorf("%q: status %d\n%s%s", c.args, status, &stdout, &stderr)
		}
	}
}

func TestAKeyMayHaveAnAggregatesName(t *testing.T) {
	sh := newShell(t)
	sh.pipe("count(*)\n7\n7\n").output("convert - t")
	sh.prints("count(*),count(*)\n7,2\n", "agg t --by count(*),count(*) count(*) count(*) --format csv")
}
