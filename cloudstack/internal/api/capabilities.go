package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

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

// CompareRelease returns -1, 0 or 1 as the server's release is before, at or after major.minor. known is false if the
// operator hides the version.
func (c *Client) CompareRelease(ctx context.Context, major, minor int) (order int, known bool, err error) {
	capabilities, err := c.Capabilities(ctx)
	if err != nil {
		return 0, false, err
	}
	var hasMajor, hasMinor int
	parsed, _ := fmt.Sscanf(capabilities.Cloudstackversion, "%d.%d", &hasMajor, &hasMinor)
	return cmp.Or(cmp.Compare(hasMajor, major), cmp.Compare(hasMinor, minor)), parsed == 2, nil
}

// RequireGPUs fails on a server without the GPU API, which would ignore GPU parameters. It tries a command, once per
// run, because operators can hide the version. A role that may not call the command still proves that it exists.
func (c *Client) RequireGPUs(ctx context.Context) error {
	r := Kind{Command: "listGpuCards", Since: "4.21"}.request(nil)
	_, err := c.memo.get(r.With(Params{"page": "1", "pagesize": "1"}), func() ([]json.RawMessage, error) {
		if _, err := c.count(ctx, r, "gpucard"); err != nil && !Refused(err, CodeForbidden) {
			return nil, err
		}
		return []json.RawMessage{nil}, nil
	})
	return err
}
