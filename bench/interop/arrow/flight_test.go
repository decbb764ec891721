package arrow

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/arrowio"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

// A server takes a ticket for a filter of its table.
type server struct {
	flight.BaseFlightServer
	table *columnar.Table
}

func (s *server) DoGet(ticket *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	r, err := arrowio.NewReader(stream.Context(), s.table, columnar.Query{Where: columnar.Where(string(ticket.Ticket))})
	if err != nil {
		return err
	}
	defer r.Release()
	w := flight.NewRecordWriter(stream, ipc.WithSchema(r.Schema()))
	defer w.Close()
	for r.Next() {
		if err := w.Write(r.RecordBatch()); err != nil {
			return err
		}
	}
	return r.Err()
}

func TestDuckDBQueriesCarbonDataOverFlight(t *testing.T) {
	s := tabletest.Schema(t, "id: int64, city: string")
	b := column.NewBatch(s)
	b.Len = 30_000
	for i := range b.Len {
		column.Append(&b.Columns[0], int64(i))
		b.Columns[1].AppendString(fmt.Sprint("city ", i%2))
	}
	path := filepath.Join(t.TempDir(), "carbon")
	tabletest.Write(t, path, s, b, &columnar.WriterOptions{Format: columnar.CarbonData})

	service := flight.NewServerWithMiddleware(nil)
	must.Succeed(t, service.Init("127.0.0.1:0"))
	service.RegisterFlightService(&server{table: tabletest.Open(t, path, nil)})
	go service.Serve()
	defer service.Shutdown()

	got := python(t, "query", service.Addr().String(), "id < 20000", "select city, count(*), sum(id) from records group by 1 order by 1")
	if want := "[('city 0', 10000, 99990000), ('city 1', 10000, 100000000)]"; got != want {
		t.Errorf("DuckDB gives %s, want %s", got, want)
	}
}
