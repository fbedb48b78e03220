package simulator

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

func get(c *testClient, target string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	c.server.ServeHTTP(response, httptest.NewRequest(http.MethodGet, target, nil))
	return response
}

func TestSignatureOfAwkwardText(t *testing.T) {
	// From: printf '%s' 'zone=b&a[0].key=%7e%20*%2b%c3%a9&empty=' | openssl dgst -sha1 -hmac secret -binary | base64
	assert.Equal(t, "LT0nDfK7fPf10cQIDVXigLVqI80=",
		engine.Sign(map[string]string{"a[0].key": "~ *+é", "Zone": "B", "empty": "", "Signature": "x"}, "secret"))
}

func TestCredentials(t *testing.T) {
	c := newTestClient(t, Options{})
	at := func(offset time.Duration, layout string) string {
		return "expires=" + time.Now().Add(offset).UTC().Format(layout)
	}
	c.call("listZones", "signatureVersion=3", at(time.Hour, time.RFC3339))
	c.call("listZones", "signatureversion=3", at(time.Hour, engine.DateLayout))
	c.call("listZones", at(-time.Hour, time.RFC3339))
	for _, expires := range []string{"other=", "expires=soon", at(-time.Hour, time.RFC3339)} {
		c.refused(401, "unable to verify", "listZones", "signatureversion=3", expires)
	}

	user := c.as("u", "User", "")
	user.secretKey = "wrong"
	status, body := user.send("listZones")
	assert.Equal(t, 401, status)
	assert.Contains(t, body, "listzonesresponse")
	status, body = user.send("listHosts")
	assert.Equal(t, 432, status, "the role is checked before the signature")
	assert.Contains(t, body, "errorresponse")
}

func TestJettyPages(t *testing.T) {
	c := newTestClient(t, Options{})
	for target, status := range map[string]int{"/client/": 200, "/client/x": 404,
		"/client/api?x=" + strings.Repeat("x", 8<<10): 414} {
		response := get(c, target)
		assert.Equal(t, status, response.Code)
		assert.Contains(t, response.Header().Get("Content-Type"), "text/html")
	}
	for target, location := range map[string]string{"/": "/client/", "/client": "/client/",
		"/api?a=b": "/client/api?a=b"} {
		assert.Equal(t, "http://example.com"+location, get(c, target).Header().Get("Location"))
	}
}

func TestAQueryParameterOverridesTheBody(t *testing.T) {
	c := newTestClient(t, Options{})
	request := httptest.NewRequest(http.MethodPost, "/client/api?"+c.signed("listZones", "name=none").Encode(),
		strings.NewReader("name=Sandbox-simulator"))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response := httptest.NewRecorder()
	c.server.ServeHTTP(response, request)
	assert.JSONEq(t, `{"listzonesresponse":{}}`, response.Body.String())
}

func TestXMLIsTheDefault(t *testing.T) {
	c := newTestClient(t, Options{})
	sent := map[string]string{"command": "createServiceOffering", "name": "a<b", "apikey": c.apiKey}
	query := url.Values{"signature": {engine.Sign(sent, c.secretKey)}}
	for name, value := range sent {
		query.Set(name, value)
	}
	assert.Regexp(t, `^<\?xml .*<createserviceofferingresponse><serviceoffering>.*<name>a&lt;b</name>`,
		get(c, "/client/api?"+query.Encode()).Body.String())
}

func TestEnforcedPostAndTimestamps(t *testing.T) {
	c := newTestClient(t, Options{})
	c.call("updateConfiguration", "name=enforce.post.requests.and.timestamps", "value=true")
	within := func(d time.Duration) []string {
		return []string{"signatureversion=3", "expires=" + time.Now().Add(d).Format(time.RFC3339), "name=x"}
	}
	c.refused(401, "unable to verify", "listZones")
	c.refused(401, "unable to verify", "listZones", within(time.Hour)...)
	c.call("createServiceOffering", within(10*time.Minute)...)
	assert.Equal(t, 200, get(c, "/client/api?"+c.signed("listZones", within(10*time.Minute)...).Encode()).Code)
	assert.Equal(t, 400,
		get(c, "/client/api?"+c.signed("createServiceOffering", within(10*time.Minute)...).Encode()).Code)
}

func TestSettingsThatChangeTheProtocol(t *testing.T) {
	c := newTestClient(t, Options{})
	user := c.as("u", "User", "")
	for name, value := range map[string]string{
		"api.throttling.enabled": "true", "api.throttling.max": "2", "api.throttling.interval": "3600",
		"expose.cloudstack.version.api.list.capabilities": "false", "encode.api.response": "true",
	} {
		c.call("updateConfiguration", "name="+name, "value="+value)
	}
	assert.Equal(t, "..xx", hits(user, 4))
	assert.Equal(t, "....", hits(c, 4))
	c.wait(time.Hour)
	assert.Equal(t, "..x", hits(user, 3))
	assert.NotContains(t, c.one("listCapabilities"), "cloudstackversion")
	assert.Equal(t, "a%20b", c.one("createServiceOffering", "name=a b")["name"])
	c.refused(431, "not a valid", "updateConfiguration", "name=api.throttling.max", "value=many")
}

func TestRowNumbersAndNamesInIDParameters(t *testing.T) {
	c := newTestClient(t, Options{})
	assert.Equal(t, []string{"Medium Instance"}, c.column("name", "listServiceOfferings", "id=2"))
	assert.Empty(t, c.rows("listServiceOfferings", "id=999"))
	assert.Empty(t, c.rows("listServiceOfferings", "id=-1"))
	c.refused(431, "unable to find service offering 999", "deleteServiceOffering", "id=999")
	c.refused(431, "entity does not exist", "listServiceOfferings", "id=")
	assert.Len(t, c.rows("listServiceOfferings", "vgpuprofileid=1"), 3, "a newer parameter drops digits")
	c.refused(431, "Unable to find project by id", "listServiceOfferings", "projectid=-1")
}

func TestNameMatching(t *testing.T) {
	c := newTestClient(t, Options{})
	assert.Equal(t, []string{"Small Instance"}, c.column("name", "listServiceOfferings", "name=SMáll Instance"))
	assert.Equal(t, []string{"Medium Instance"}, c.column("name", "listServiceOfferings", "keyword=m_d%ance"))
	assert.Empty(t, c.rows("listServiceOfferings", "keyword=.*"))
}

func TestPageSize(t *testing.T) {
	c := newTestClient(t, Options{PageSize: 2})
	assert.Equal(t, []string{"Small", "Medium"}, c.column("name", "listDiskOfferings"))
	assert.Len(t, c.rows("listDiskOfferings", "pagesize=-1"), 4)
	assert.Equal(t, object{"count": json.Number("4")}, c.call("listDiskOfferings", "page=1", "pagesize=0"))
	c.refused(431, "page size value: 2", "listDiskOfferings", "page=1", "pagesize=3")
}

func TestJobs(t *testing.T) {
	const id = "11111111-2222-4333-8444-555555555555"
	c := newTestClient(t, Options{JobDuration: time.Hour})
	var steps []string
	create := asyncCommand("createThing", anyone, func(_ *call, p struct{ Deny bool }) (work, error) {
		steps = append(steps, "begin")
		return work{
			ID:    "thing",
			Abort: func() { steps = append(steps, "abort") },
			Run: func() (reply, error) {
				if steps = append(steps, "run"); p.Deny {
					return reply{}, denied("no")
				}
				return success, nil
			},
		}, nil
	})
	c.server.commands[create.name] = &create

	_, body := c.send("createThing", "customjobid="+id)
	require.Equal(t, object{"id": "thing", "jobid": id}, only(body))
	assert.Equal(t, json.Number("0"), c.call("queryAsyncJobResult", "jobid="+id)["jobstatus"])
	assert.Equal(t, []string{id}, c.column("jobid", "listAsyncJobs", "keyword=CreateThing"))
	c.as("u", "User", "").refused(531, "not authorized", "queryAsyncJobResult", "jobid="+id)
	assert.Equal(t, []string{"begin"}, steps)

	c.wait(time.Hour)
	assert.Equal(t, object{"success": true}, c.call("queryAsyncJobResult", "jobid="+id)["jobresult"])
	assert.Empty(t, c.rows("listAsyncJobs"))
	c.refused(530, "already exists", "createThing", "customjobid="+id)
	c.refused(530, "no", "createThing", "deny=true")
	c.server.Inject(Fault{Kind: FailJob})
	c.call("listZones")
	c.refused(530, "Internal Server Error", "createThing")
	assert.Equal(t, []string{"begin", "run", "begin", "begin", "run", "begin", "abort"}, steps)

	c.wait(engine.JobRetention)
	c.refused(431, "entity does not exist", "queryAsyncJobResult", "jobid="+id)
}

func TestScopeOfLists(t *testing.T) {
	c := newTestClient(t, Options{})
	s := c.server
	tenant := insert(s, &domain{name: "tenant", parent: s.root})
	child := insert(s, &domain{name: "child", parent: tenant})
	manager, member, other := c.as("manager", "Domain Admin", tenant.ID), c.as("member", "User",
		child.ID), c.as("other", "User", "")
	team, foreign := s.newProject("team", child), s.newProject("foreign", s.root)
	team.members = []*projectMember{{account: s.findAccount("member", child)}}
	owners := []*account{
		s.admin, s.findAccount("manager", tenant), s.findAccount("member", child), s.findAccount("other", s.root),
		team.account, foreign.account,
	}
	list := syncCommand("listOwners", anyone, func(c *call, p struct {
		scopeParams
		ID bool
	}) (reply, error) {
		visible, err := c.scope(p.scopeParams, p.ID)
		var initials string
		for i, a := range owners {
			if err == nil && visible(a) {
				initials += "AMmoTF"[i : i+1]
			}
		}
		return one("owners", initials), err
	})
	s.commands[list.name] = &list

	for params, want := range map[string][3]string{
		"":                          {"A", "M", "m"},
		"listall=true":              {"AMmo", "Mm", "m"},
		"id=true":                   {"AMmoTF", "MmT", "m"},
		"projectid=" + team.ID:      {"T", "T", "T"},
		"projectid=-1":              {"TF", "", "T"},
		"projectid=-1 listall=true": {"AMmoTF", "M", "mT"},
		"domainid=" + child.ID:      {"m", "m", "m"},
	} {
		for i, caller := range []*testClient{c, manager, member} {
			assert.Equal(t, want[i], caller.call("listOwners", strings.Fields(params)...)["owners"],
				"caller %d with %q", i, params)
		}
	}
	other.refused(432, "not available", "listOwners", "projectid="+team.ID)
	manager.refused(531, "permission", "listOwners", "projectid="+foreign.ID)
	c.refused(431, "together", "listOwners", "projectid="+team.ID, "account=admin")
}
