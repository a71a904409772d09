package repair

import (
	"context"
	"io"
)

// VerifyFrom is Verify for a file behind a reader.
func VerifyFrom(ctx context.Context, r io.ReaderAt, size int64) (*Report, error) {
	f, err := newFile(r, size)
	if err != nil {
		return nil, err
	}
	v := verifier{ctx: ctx, limit: -1}
	return &v.Report, v.run(f)
}

// KindCount is how many kinds of item have rules.
const KindCount = len(kinds)
