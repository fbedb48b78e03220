package simulator

import (
	"encoding/json"
	"maps"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

var jobFamily = family{commands: []command{
	syncCommand("queryAsyncJobResult", anyone, queryAsyncJobResult),
	syncCommand("listAsyncJobs", anyone, listAsyncJobs),
	syncCommand("listApis", anyone, listApis),
}}

type asyncJob struct {
	engine.Job
	owner
	user *user
}

// submit runs the first phase of an asynchronous command and schedules its job.
func (c *call) submit(fail bool) (reply, error) {
	w, err := c.command.start(c)
	if err != nil {
		return reply{}, err
	}
	if fail {
		w = w.Failing()
	}
	job := &asyncJob{Job: engine.Job{Class: c.command.class}, owner: owner{c.caller}, user: c.user}
	return engine.Submit(c.Call, job, w, c.options.JobDuration)
}

type jobReply struct {
	AccountID    string          `json:"accountid"`
	Account      string          `json:"account"`
	DomainID     string          `json:"domainid"`
	DomainPath   string          `json:"domainpath"`
	UserID       string          `json:"userid"`
	Cmd          string          `json:"cmd"`
	Status       int             `json:"jobstatus"`
	ProcStatus   int             `json:"jobprocstatus"`
	ResultCode   int             `json:"jobresultcode"`
	ResultType   string          `json:"jobresulttype,omitempty"`
	Result       json.RawMessage `json:"jobresult,omitempty"`
	InstanceType string          `json:"jobinstancetype,omitempty"`
	InstanceID   string          `json:"jobinstanceid,omitempty"`
	Created      string          `json:"created"`
	Completed    string          `json:"completed,omitempty"`
	JobID        string          `json:"jobid"`
}

func (j *asyncJob) reply() jobReply {
	r := jobReply{
		AccountID: j.account.ID, Account: j.account.name,
		DomainID: j.account.domain.ID, DomainPath: j.account.domain.path(),
		UserID: j.user.ID, Cmd: j.Class, Status: j.Status, ResultCode: j.ResultCode, Result: j.Result,
		InstanceType: j.InstanceType, InstanceID: j.InstanceID, Created: date(j.Created), JobID: j.ID,
	}
	if j.InstanceType == kubernetesJobType {
		r.InstanceID = ""
	}
	if j.Status != engine.JobPending {
		r.ResultType, r.Completed = "object", date(j.Completed)
	}
	return r
}

func queryAsyncJobResult(c *call, p struct {
	Job *asyncJob `param:"jobid,required"`
}) (reply, error) {
	if p.Job.Removed {
		return reply{}, invalid("Unable to find a job by id %d", p.Job.Num)
	}
	if c.isAdmin() && !c.canAccess(p.Job.account) {
		return reply{}, denied("Caller does not have permission to operate with provided resource.")
	}
	if !c.canAccess(p.Job.account) {
		return reply{}, denied("Account %s is not authorized to see job id=%d", c.caller, p.Job.Num)
	}
	return flat(p.Job.reply()), nil
}

func listAsyncJobs(c *call, p struct {
	scopeParams
	Keyword      string
	ResourceID   *string `param:",added=4.22.1"`
	ResourceType *string `param:",added=4.22.1"`
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, false)
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := where(c, func(j *asyncJob) bool {
		return j.Status == engine.JobPending && visible(j.account) && keyword(j.Class) &&
			nameIs(p.ResourceID, j.InstanceID) && nameIs(p.ResourceType, j.InstanceType)
	})
	return page(c, "asyncjobs", rows, (*asyncJob).reply), nil
}

// listApis gives only the name of each command and whether it answers with a job.
func listApis(c *call, p struct{ Name *string }) (reply, error) {
	type description struct {
		Name  string `json:"name"`
		Async bool   `json:"isasync"`
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.commands)), func(name string) bool {
		return c.caller.rank() < c.commands[name].role || c.caller.role.readOnly && !readingCommand.MatchString(name)
	})
	// From 4.23 on, asking for a command that the caller may not use lists all that it may.
	if p.Name != nil && slices.Contains(names, *p.Name) {
		names = []string{*p.Name}
	} else if p.Name != nil && !c.AtLeast("4.23") {
		names = nil
	}
	if len(names) == 0 {
		return reply{}, internal("Api Discovery plugin was unable to find an api by that name or process any apis")
	}
	return page(c, "api", names, func(name string) description {
		return description{name, c.commands[name].start != nil}
	}), nil
}
