package services

import (
	"context"
	"fmt"
	"net"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc"

	root "services/context"
	"services/top"
)

type handler struct{ top.Middle }

type ctx = context.Context

func (handler) RootClient(ctx) (int32, error)   { return 1, nil }
func (handler) MiddleClient(ctx) (int32, error) { return 2, nil }
func (handler) Caller(ctx) (int32, error)       { return 3, nil }
func (handler) RowID(ctx) error                 { return nil }
func (handler) RowID_(ctx) error                { return fmt.Errorf("the other") }
func (handler) Quiet(ctx) error                 { return &root.Err{Error_: "quiet"} }
func (handler) Blob(ctx) ([]byte, error)        { return nil, nil }
func (handler) No(ctx) (bool, error)            { return false, nil }
func (handler) Low(ctx) (top.Level, error)      { return top.LevelLow, nil }

func (handler) Table(ctx) ([]compact.Entry[[]int32, top.Level], error) { return nil, nil }

func (handler) Words(_ ctx, a, b, c, d, e, f, g, h, i int32) (n int32, _ error) {
	for _, digit := range []int32{a, b, c, d, e, f, g, h, i} {
		n = 10*n + digit
	}
	return n, nil
}

func (handler) Unnumbered(_ ctx, a, b, c string) (string, error) { return a + b + c, nil }

func (handler) Twice(_ ctx, raise bool) (*root.Err, error) {
	if raise {
		return nil, &root.Err{Error_: "raised"}
	}
	return &root.Err{Error_: "returned"}, nil
}

func (handler) Either(_ ctx, e *top.Either) (*top.Either, error) {
	if e == nil {
		return new(top.Either), nil
	}
	return e, nil
}

// A method may return the type that it throws, and name an exception Success.
func Example_thrown() {
	ctx := context.Background()
	near, far := net.Pipe()
	p := top.NewMiddleProcessor(handler{}).Wrap(func(method string, next rpc.Handler) rpc.Handler {
		return func(ctx context.Context, args compact.Struct) (compact.Struct, error) {
			result, err := next(ctx, args)
			fmt.Printf("%s %T\n", method, rpc.Thrown(result))
			return result, err
		}
	})
	go (&rpc.Server{Processor: p}).ServeConn(ctx, far)
	c := top.NewMiddleClient(rpc.NewClient(near, nil))
	c.Twice(ctx, false)
	c.Twice(ctx, true)
	c.Quiet(ctx)
	// Output:
	// twice <nil>
	// twice *context.Err
	// quiet *context.Err
}

func Example() {
	ctx := context.Background()
	near, far := net.Pipe()
	go (&rpc.Server{Processor: top.NewMiddleProcessor(handler{})}).ServeConn(ctx, far)
	c := top.NewMiddleClient(rpc.NewClient(near, &rpc.Options{Binary: true}))
	fmt.Println(c.RootClient(ctx))
	fmt.Println(c.MiddleClient(ctx))
	fmt.Println(c.Caller(ctx))
	fmt.Println(c.RowID(ctx), c.RowID_(ctx))
	fmt.Println(c.Words(ctx, 1, 2, 3, 4, 5, 6, 7, 8, 9))
	fmt.Println(c.Unnumbered(ctx, "a", "", "c"))
	fmt.Println(c.Blob(ctx))
	fmt.Println(c.Table(ctx))
	fmt.Println(c.No(ctx))
	fmt.Println(c.Low(ctx))
	returned, _ := c.Twice(ctx, false)
	_, raised := c.Twice(ctx, true)
	fmt.Println(returned.Error_, raised.(*root.Err).Error_, c.Quiet(ctx).(*root.Err).Error_)
	either, err := c.Either(ctx, &top.Either{B: compact.Some(false)})
	fmt.Println(either.B, err)
	_, err = c.Either(ctx, nil)
	fmt.Println(err.(*rpc.ApplicationError).Kind)
	// Output:
	// 1 <nil>
	// 2 <nil>
	// 3 <nil>
	// <nil> rpc: application exception (internal error): rowId: the other
	// 123456789 <nil>
	// ac <nil>
	// [] <nil>
	// [] <nil>
	// false <nil>
	// LOW <nil>
	// returned raised quiet
	// false <nil>
	// internal error
}
