package compact_test

import (
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/internal/testkit/testmode"
)

// mustInline lists what the speed of generated code depends on. A function's
// literals count as the function.
var mustInline = strings.Fields(`
	Base.Peek Base.word Base.varint Base.I8 Base.I16 Base.I32 Base.I64 Base.Double Base.Length Base.Binary Base.String
	(*Input).Base (*Input).ShortList shortList unzigzag asString window
	(*Slab).Has (*Slab).Take QuickI32s QuickI64s QuickStrings inlineInt inlineList
	Reserve PutByte PutInt PutEnum PutDouble PutBinary PutList BoolCode store store32 inlinePut inlineGrow`)

var (
	wireCall      = regexp.MustCompile(`(?m)\sCALL\s+\S*/compact/wire\.(.*)\(SB\)$`)
	literalCall   = regexp.MustCompile(`(?m)\sCALL\s+.*\.(\w+)(?:\[.*\])?\.func\d+\(SB\)$`)
	typeArguments = regexp.MustCompile(`\[.*\]`)
)

// The compiler's verdict on a function is not enough: it also weighs the caller.
// So this reads the calls that are left in the compiled Parquet structs.
func TestGeneratedCodeInlinesItsFastPaths(t *testing.T) {
	testmode.NeedExactAllocations(t)
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("the codec is tuned for 64 bits")
	}
	listing, err := exec.Command("go", "build", "-gcflags=-S", "../gen/parquet").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, listing)
	}
	calls := map[string]int{}
	for _, m := range wireCall.FindAllSubmatch(listing, -1) {
		calls[string(typeArguments.ReplaceAll(m[1], nil))]++
	}
	if calls["grow"] == 0 {
		t.Fatal("the listing has no call of the slow path wire.grow, so its form has changed")
	}
	for _, name := range mustInline {
		if calls[name] > 0 {
			t.Errorf("wire.%s is called in %d places, and must be inlined", name, calls[name])
		}
	}
	for _, m := range literalCall.FindAllSubmatch(listing, -1) {
		isOwner := func(name string) bool { return strings.HasSuffix("."+name, "."+string(m[1])) }
		if slices.ContainsFunc(mustInline, isOwner) {
			t.Errorf("a function literal must be inlined:%s", m[0])
		}
	}
}
