package simulator

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"
)

var jobFamily = family{commands: []command{
	syncCommand("queryAsyncJobResult", anyone, queryAsyncJobResult),
	syncCommand("listAsyncJobs", anyone, listAsyncJobs),
	syncCommand("listApis", anyone, listApis),
}}

// Values of jobstatus.
const (
	jobPending = iota
	jobSucceeded
	jobFailed
)

// jobRetention is how long a finished job can be queried.
const jobRetention = 24 * time.Hour

// work is what the first phase of an asynchronous command leaves to its job.
type work struct {
	// id is the object that the first phase created. It is returned beside the job's ID.
	id string
	// instanceType and instanceID name the job's object, such as a "VirtualMachine". instanceID defaults to id.
	instanceType, instanceID string
	// run is the job's body. Other requests may have run since the first phase.
	run func() (reply, error)
	// abort, if set, runs in place of run when a fault fails the job. It leaves what a failed job leaves.
	abort func()
}

type asyncJob struct {
	record
	owner
	user                     *user
	class                    string
	instanceType, instanceID string
	status, resultCode       int
	result                   json.RawMessage
	completed                time.Time
}

// submit runs the first phase of an asynchronous command and schedules its job.
func (c *call) submit(fail bool) (reply, error) {
	w, err := c.command.start(c)
	if err != nil {
		return reply{}, err
	}
	// The server looks at customjobid only now, so a refused one leaves behind what the first phase made.
	id, custom := c.params["customjobid"]
	switch {
	case custom && !uuidPattern.MatchString(id):
		return reply{}, invalid("UUID: %s doesn't follow the UUID format", id)
	case custom && find[*asyncJob](c, id) != nil:
		return reply{}, failure(codeInternal, "Entity already exists ")
	}
	job := insert(c, &asyncJob{
		record: record{id: id}, owner: owner{c.caller}, user: c.user, class: c.command.class,
		instanceType: w.instanceType, instanceID: cmp.Or(w.instanceID, w.id),
	})
	c.jobID = job.id
	if fail {
		w.run = func() (reply, error) {
			if w.abort != nil {
				w.abort()
			}
			return reply{}, internal("Command failed due to Internal Server Error")
		}
	}
	c.after(c.options.JobDuration, func() {
		job.finish(w.run())
		job.completed = c.now()
		c.after(jobRetention, func() { erase(c, job) })
	})
	return flat(struct {
		ID    string `json:"id,omitempty"`
		JobID string `json:"jobid"`
	}{w.id, job.id}), nil
}

func (j *asyncJob) finish(result reply, err error) {
	j.status = jobSucceeded
	if err != nil {
		e := asAPIError(err)
		if e.cause != causeInvalid && e.cause != causeAPI {
			e.code = codeInternal
		}
		j.status, j.resultCode = jobFailed, e.code
		result = flat(errorReply{Code: e.code, Text: e.text})
	}
	j.result = encode(result)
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
		AccountID: j.account.id, Account: j.account.name,
		DomainID: j.account.domain.id, DomainPath: j.account.domain.path(),
		UserID: j.user.id, Cmd: j.class, Status: j.status, ResultCode: j.resultCode, Result: j.result,
		InstanceType: j.instanceType, InstanceID: j.instanceID, Created: date(j.created), JobID: j.id,
	}
	if j.instanceType == kubernetesJobType {
		r.InstanceID = ""
	}
	if j.status != jobPending {
		r.ResultType, r.Completed = "object", date(j.completed)
	}
	return r
}

func queryAsyncJobResult(c *call, p struct {
	Job *asyncJob `param:"jobid,required"`
}) (reply, error) {
	if p.Job.removed {
		return reply{}, invalid("Unable to find a job by id %d", p.Job.num)
	}
	if c.isAdmin() && !c.canAccess(p.Job.account) {
		return reply{}, denied("Caller does not have permission to operate with provided resource.")
	}
	if !c.canAccess(p.Job.account) {
		return reply{}, denied("Account %s is not authorized to see job id=%d", c.caller, p.Job.num)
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
		return j.status == jobPending && visible(j.account) && keyword(j.class) &&
			nameIs(p.ResourceID, j.instanceID) && nameIs(p.ResourceType, j.instanceType)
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
	} else if p.Name != nil && !c.atLeast("4.23") {
		names = nil
	}
	if len(names) == 0 {
		return reply{}, internal("Api Discovery plugin was unable to find an api by that name or process any apis")
	}
	return page(c, "api", names, func(name string) description {
		return description{name, c.commands[name].start != nil}
	}), nil
}
