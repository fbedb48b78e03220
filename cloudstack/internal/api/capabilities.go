package api

import (
	"context"
	"encoding/json"

	"github.com/apache/cloudstack-go/v2/cloudstack"
)

// Capabilities returns what the server allows this caller. It asks once per run.
func (c *Client) Capabilities(ctx context.Context) (*cloudstack.Capability, error) {
	r := Command("listCapabilities", nil)
	rows, err := c.memo.get(r, func() ([]json.RawMessage, error) {
		row, err := Call[json.RawMessage](ctx, c, r, "capability")
		if err != nil {
			return nil, err
		}
		return []json.RawMessage{*row}, nil
	})
	if err != nil {
		return nil, err
	}
	return decode[cloudstack.Capability](r.command, rows[0])
}

// RequireGPUs fails on a server without the GPU API, which would ignore GPU parameters. It tries a command, once per
// run, because operators can hide the version. A role that may not call the command still proves that it exists.
func (c *Client) RequireGPUs(ctx context.Context) error {
	r := Command("listGpuCards", nil)
	_, err := c.memo.get(r.With(Params{"page": "1", "pagesize": "1"}), func() ([]json.RawMessage, error) {
		if _, err := c.count(ctx, r, "gpucard"); err != nil && !Refused(err, CodeForbidden) {
			return nil, err
		}
		return []json.RawMessage{nil}, nil
	})
	return err
}
