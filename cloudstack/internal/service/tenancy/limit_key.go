package tenancy

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A limitOwner is a project, an account in a domain, or a whole domain. The zero value is the caller's account.
type limitOwner struct{ projectID, account, domainID string }

func expandLimitOwner(ctx context.Context, d tf.Getter, c *api.Client) (o limitOwner, accountID string, err error) {
	text := func(name string) string { return tf.Get[string](d, name) }
	return findLimitOwner(ctx, c, text("project"), text("account"), text("domain_id"))
}

func findLimitOwner(
	ctx context.Context, c *api.Client, project, account, domainID string,
) (o limitOwner, accountID string, err error) {
	if project != "" {
		id, err := lookup.ID(ctx, c, kinds.Project, project, nil)
		return limitOwner{projectID: id}, "", err
	}
	if account == "" {
		return limitOwner{domainID: domainID}, "", nil
	}
	found, err := findAccount(ctx, c, account, domainID)
	if err != nil {
		return limitOwner{}, "", err
	}
	return limitOwner{account: found.Name, domainID: found.Domainid}, found.Id, nil
}

func (o limitOwner) params() api.Params {
	return api.WithoutEmpty(api.Params{"projectid": o.projectID, "account": o.account, "domainid": o.domainID})
}

func (o limitOwner) owns(row *cloudstack.ResourceLimit) bool {
	if o.projectID != "" {
		return row.Projectid == o.projectID
	}
	return o == limitOwner{} || row.Domainid == o.domainID && lookup.AsWritten(o.account, row.Account) == o.account
}

// limits returns all limits of the owner, or [tf.ErrGone]. It never asks for a single type. In such a list, the server
// leaves out the untagged limit if a limit exists for a tag that is not in the global settings.
func (o limitOwner) limits(ctx context.Context, c *api.Client) ([]*cloudstack.ResourceLimit, error) {
	rows, err := api.ListerOf[cloudstack.ResourceLimit](kinds.ResourceLimit).ListShared(ctx, c, o.params())
	switch {
	case err == nil && len(rows) == 0, api.IsUnknownID(err), kinds.ResourceLimit.SaysGone(err, o.domainID):
		return nil, fmt.Errorf("found no %s: %w", o, tf.ErrGone)
	case err != nil:
		return nil, err
	case !o.owns(rows[0]):
		return nil, fmt.Errorf("the server answered with the caller's own limits, because only an admin may list "+
			"those of the %s. The cloudstack_project data source gives a project's GPU limit to any member", o)
	}
	return rows, nil
}

func (o limitOwner) String() string {
	switch {
	case o.projectID != "":
		return "project " + o.projectID
	case o.account != "":
		return fmt.Sprintf("account %q in the domain %s", o.account, o.domainID)
	}
	return "domain " + o.domainID
}

// limitKey names one limit.
type limitKey struct {
	limitOwner
	number int
	tag    string
}

// id has the official provider's form, followed by the tag if there is one.
func (k limitKey) id() string {
	id := fmt.Sprintf("%d-domain-%s", k.number, k.domainID)
	if k.projectID != "" {
		id = fmt.Sprintf("%d-project-%s", k.number, k.projectID)
	} else if k.account != "" {
		id = fmt.Sprintf("%d-account-%s-%s", k.number, k.account, k.domainID)
	}
	if k.tag != "" {
		id += "/" + k.tag
	}
	return id
}

var limitIDPattern = regexp.MustCompile(
	`(?is)^(\w+)-(?:account-(.+?)|(domain|project))-([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:/(.+))?$`)

func parseLimitID(id string) (limitKey, error) {
	parts := limitIDPattern.FindStringSubmatch(strings.TrimSpace(id))
	if parts == nil {
		return limitKey{}, errors.New("the accepted forms are TYPE-account-NAME-DOMAINID, TYPE-domain-ID and " +
			"TYPE-project-ID, each with /TAG for a tagged limit")
	}
	number, err := strconv.Atoi(parts[1])
	if err != nil {
		number = limitTypeNumber(parts[1])
	}
	if number < 0 || number >= len(limitTypes) {
		return limitKey{},
			fmt.Errorf("the type must be a number up to %d or one of %s", len(limitTypes)-1, allLimitTypes)
	}
	k := limitKey{limitOwner{account: parts[2], domainID: strings.ToLower(parts[4])}, number, parts[5]}
	if strings.EqualFold(parts[3], "project") {
		k.limitOwner = limitOwner{projectID: k.domainID}
	}
	return k, nil
}

// errNoSuchLimit is a limit that the server neither reports nor enforces.
var errNoSuchLimit = errors.New("the server has no such limit")

func (k limitKey) get(ctx context.Context, c *api.Client) (*cloudstack.ResourceLimit, error) {
	rows, err := k.limits(ctx, c)
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(row *cloudstack.ResourceLimit) bool {
		return row.Resourcetype != strconv.Itoa(k.number)
	})
	t := limitTypes[k.number]
	if len(rows) == 0 {
		return nil, fmt.Errorf("%w: it does not list the type %s", errNoSuchLimit, t.name)
	}
	for _, row := range rows {
		if row.Tag == k.tag {
			return row, nil
		}
	}
	return nil, fmt.Errorf("%w: the tag %q is not in the global setting %s, so the limit would be accepted but not "+
		"enforced. Add the tag there first",
		errNoSuchLimit, k.tag, t.tagSetting)
}

// set writes the limit and checks that the server stored it, which also settles a lost reply.
func (k limitKey) set(ctx context.Context, c *api.Client, limit int64) error {
	p := api.SDK.Limit.NewUpdateResourceLimitParams(k.number)
	p.SetMax(limit)
	tf.SetGiven(p.SetTag, k.tag)
	sent := c.Exec(ctx, api.Build(api.SDK.Limit.UpdateResourceLimit, p).With(k.params()).Repeatable())
	if sent != nil && !api.OutcomeUnknown(sent) {
		return sent
	}
	row, err := k.get(ctx, c)
	if err == nil && row.Max != limit {
		err = fmt.Errorf("the server did not store the limit of %d: it reports %d", limit, row.Max)
	}
	if err != nil {
		return errors.Join(sent, err)
	}
	return nil
}
