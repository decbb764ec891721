package wire_test

import (
	"reflect"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/wire"
	"github.com/colophon/colophon/internal/testkit/sampleidl/every"
)

func TestATableTellsTypesApart(t *testing.T) {
	table, _ := new(every.Containers).DescribeThrift()
	byPoint := table.Member(13)
	if m := byPoint.Type; byPoint.Name != "by_point" || m.Code != wire.Map || m.Key.Table.Name != "Point" || m.Elem.Code != wire.Set || m.Elem.Elem.Text {
		t.Errorf("field 13 is %+v", byPoint)
	}
	if !table.Member(7).Type.Elem.Text || !table.Member(10).Type.Elem.Enum || table.Member(4).Type.Code != wire.List || table.Member(16) != nil {
		t.Errorf("the fields are %+v", table.Fields())
	}
}

func TestATableGivesAccessToFields(t *testing.T) {
	var v every.Optionals
	table, self := v.DescribeThrift()
	value := reflect.ValueOf(self).Elem()
	table.Member(4).Set(value).SetInt(5)
	table.Member(32767).Set(value).Field(0).SetInt(6)
	if v.Medium != compact.Some[int32](5) || v.Point.X != 6 {
		t.Errorf("Set gives %v", v)
	}
	for _, m := range table.ByID() {
		if _, present := m.Get(value); present != (m.ID == 4 || m.ID == 32767) {
			t.Errorf("%s is present: %v", m.Name, present)
		}
	}
}
