package objects

import (
	"context"
	"io/fs"
	"syscall"
)

// An Object is written, and then committed or discarded.
type Object struct {
	output
	w *Writer
}

// NewObject starts an object, which replaces none under exclusive.
func NewObject(ctx context.Context, s Store, key string, exclusive bool) (*Object, error) {
	if key == "" {
		return nil, syscall.EISDIR
	}
	// This saves a long upload that would be refused at its end. One who may only write is not told.
	info, file, err := find(ctx, s, key)
	if file != nil {
		file.Close()
	}
	switch {
	case err != nil && !isAbsent(err):
		return nil, err
	case err == nil && info.Folder:
		return nil, syscall.EISDIR
	case err == nil && exclusive:
		return nil, fs.ErrExist
	}
	o := new(Object)
	o.start(ctx, s, func() { _ = o.Discard() })
	o.w = o.newWriter(key, exclusive)
	return o, nil
}

func (o *Object) Write(p []byte) (int, error) { return o.w.Write(p) }

// Commit has the object appear. After a failure, call Discard.
func (o *Object) Commit(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() { o.fail(ctx.Err()) })()
	if err := o.w.publish(); err != nil {
		return err
	}
	if err := o.Sync(); err != nil && len(o.open) > 0 {
		return err
	}
	o.finish()
	return nil
}

// Discard aborts the upload. Its error tells what is left in the store.
func (o *Object) Discard() error { return o.discard(nil) }
