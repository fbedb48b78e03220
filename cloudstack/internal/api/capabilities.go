package api

import (
	"context"
	"encoding/json"

	"github.com/apache/cloudstack-go/v2/cloudstack"
)

// Capabilities returns what the server allows this caller. It asks once per run.
func (c *Client) Capabilities(ctx context.Context) (*cloudstack.Capability, error) {
	return capabilities[cloudstack.Capability](ctx, c)
}

func capabilities[T any](ctx context.Context, c *Client) (*T, error) {
	r := Command("listCapabilities", nil)
	rows, err := c.memo.get(r, func() ([]json.RawMessage, error) {
		row, err := Query[json.RawMessage](ctx, c, r, "capability")
		if err != nil {
			return nil, err
		}
		return []json.RawMessage{*row}, nil
	})
	if err != nil {
		return nil, err
	}
	return decode[T](r.command, rows[0])
}
