package remote

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/voxeldb/voxeldb/internal/admin/socket"
	"github.com/voxeldb/voxeldb/store"
)

var errUnanswered = errors.New("its server hung up before it had answered, so the edit may or may not be saved")

// call sends a request, copies the reply's data to a writer, and returns its result.
func call[T any](ctx context.Context, c client, req request, data io.Writer, progress store.Progress) (result T, err error) {
	req.Progress = progress != nil
	if req.Past = c.past; c.past != nil {
		req.Route = pastPrefix + req.Route
	}
	x := exchange{client: c, ctx: ctx, data: data, progress: progress}
	body, err := x.run(req)
	switch _, answered := errors.AsType[*remoteError](err); {
	case err == nil:
		return result, c.protocolError(json.Unmarshal(body, &result))
	case x.submitted && !answered:
		return result, fmt.Errorf("%s: %w", c.path, errUnanswered)
	case answered && errors.Is(err, errors.ErrUnsupported):
		return result, fmt.Errorf("%s: %w: its server's voxeldb is too old for this command; upgrade the server, or stop it", c.path, errors.ErrUnsupported)
	case x.submitted:
		return result, err
	}
	return result, cmp.Or(ctx.Err(), err)
}

// An exchange is the client's side of one call.
type exchange struct {
	client
	ctx      context.Context
	data     io.Writer
	progress store.Progress

	conn      net.Conn
	submitted bool // the server has a whole write, so only it can say whether that was made
}

// run returns the body of the result frame.
func (x *exchange) run(req request) ([]byte, error) {
	body, err := json.Marshal(req)
	if err != nil {
		return nil, err
	}
	if len(body) > maxRequestBytes {
		return nil, fmt.Errorf("%s: the request is %w for the admin socket: the limit is %d KiB", x.path, store.ErrTooLarge, maxRequestBytes>>10)
	}
	if x.conn, err = socket.Dial(x.ctx, x.resolved); err != nil {
		return nil, x.connectionError(err)
	}
	hangUp := func() { _ = x.conn.Close() }
	defer hangUp()
	keepOpen := context.AfterFunc(x.ctx, hangUp)
	defer keepOpen()
	if err := writeFrame(x.conn, requestFrame, body); err != nil {
		return nil, x.connectionError(err)
	}
	if editCalls[req.Route] == nil {
		return x.await(resultFrame)
	}
	if _, err := x.await(readyFrame); err != nil {
		return nil, err
	}
	if err := x.upload(req.upload); err != nil {
		return nil, err
	}
	if !keepOpen() {
		return nil, x.ctx.Err()
	}
	x.submitted = writeFrame(x.conn, endFrame, nil) == nil
	// From here on, ask the server to cancel, and wait to hear whether it could.
	defer context.AfterFunc(x.ctx, func() { _ = writeFrame(x.conn, cancelFrame, nil) })()
	return x.await(resultFrame)
}

// upload sends what write writes. Write may be nil.
func (x *exchange) upload(write func(io.Writer) error) error {
	if write == nil {
		return nil
	}
	frames := &dataWriter{conn: x.conn}
	buffered := bufio.NewWriterSize(frames, maxDataBytes)
	err := write(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if frames.err != nil { // The server has stopped reading, and may have said why.
		_, refusal := x.await(resultFrame)
		err = cmp.Or(refusal, err)
	}
	return err
}

// await reads frames until one of a kind, and returns its body.
func (x *exchange) await(wanted byte) (body []byte, err error) {
	for err == nil {
		var kind byte
		if kind, body, err = readFrame(x.conn, body, maxReplyBytes); err != nil {
			return nil, x.connectionError(err)
		}
		switch kind {
		case wanted:
			return body, nil
		case dataFrame:
			_, err = x.data.Write(body)
		case progressFrame:
			var p [2]int64
			if err = x.protocolError(json.Unmarshal(body, &p)); err == nil && x.progress != nil {
				x.progress(p[0], p[1])
			}
		case errorFrame:
			failure := new(remoteError)
			err = cmp.Or(x.protocolError(json.Unmarshal(body, failure)), error(failure))
		default:
			err = x.protocolError(fmt.Errorf("it sent a frame of kind %q", kind))
		}
	}
	return nil, err
}

// connectionError explains a failure of the connection.
func (c client) connectionError(err error) error {
	if errors.Is(err, errProtocol) {
		return fmt.Errorf("%s: %w", c.path, err)
	}
	if e, ok := errors.AsType[*net.OpError](err); ok {
		err = e.Err // Drop the address, which is the socket's temporary name.
	}
	//nolint:errorlint // an io.EOF must not be mistaken for the end of a backup that is being piped
	return fmt.Errorf("%s: %w: its server hung up before it had answered (%v); try again", c.path, store.ErrClosed, err)
}

// protocolError marks err, unless it is nil, as a reply that could not be understood.
func (c client) protocolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w: %w", c.path, errProtocol, err)
}
