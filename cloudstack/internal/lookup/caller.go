package lookup

import (
	"context"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
)

// ownUsers leaves out listall, so that the list holds the users of the caller's own account.
var ownUsers = api.ListerOf[cloudstack.User](kinds.User.With(api.Params{"listall": ""}))

// Caller returns a user of the account that the provider's keys belong to, or nil if the server lists none. It costs
// one request per run.
func Caller(ctx context.Context, c *api.Client) (*cloudstack.User, error) {
	users, err := ownUsers.ListOnce(ctx, c, nil)
	if len(users) == 0 {
		return nil, err
	}
	return users[0], err
}
