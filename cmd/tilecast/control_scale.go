package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/control"
	"github.com/tilecast/tilecast/internal/tlsconfig"
	"github.com/tilecast/tilecast/nodemgr/autoscale"
)

// scaleFlags belong to control.
type scaleFlags struct {
	Scale               string        `group:"Autoscaling" default:"off" enum:"off,processes,command,kubernetes,publish" help:"How to add and remove nodes: off, processes, command, kubernetes, or publish to only tell the wanted size."`
	ScaleMin            int           `group:"Autoscaling" default:"1" help:"The fewest nodes to manage."`
	ScaleMax            int           `group:"Autoscaling" default:"10" help:"The most nodes to manage."`
	ScaleHigh           percent       `group:"Autoscaling" default:"80%" help:"Grow when more of the seats are in use."`
	ScaleLow            percent       `group:"Autoscaling" default:"50%" help:"Shrink when fewer of the seats are in use."`
	ScaleLineHigh       int           `group:"Autoscaling" default:"1" help:"Grow for a queue of this many players or more."`
	ScaleLineLow        int           `group:"Autoscaling" default:"0" help:"Shrink only with a queue of this many players or fewer."`
	ScaleGrowCooldown   time.Duration `group:"Autoscaling" default:"15s" help:"The least time between two orders for nodes."`
	ScaleShrinkCooldown time.Duration `group:"Autoscaling" default:"5m" help:"How long the load must stay low before each shrinking."`
	ScaleBootLimit      time.Duration `group:"Autoscaling" default:"5m" help:"How long a node may go without a link before it is removed."`
	ScaleSettle         time.Duration `group:"Autoscaling" default:"15s" help:"How long nodes may take to link again, as to a new leader."`
	ScaleEvery          time.Duration `group:"Autoscaling" default:"5s" help:"How often to look at the fleet."`
	providerFlags       `group:"Autoscaling"`
}

type percent int

func (p *percent) UnmarshalText(text []byte) error {
	number, err := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(string(text)), "%")))
	if err != nil {
		return fmt.Errorf("%q is not a whole percentage like 80 or 80%%", text)
	}
	*p = percent(number)
	return nil
}

func (f scaleFlags) policy() autoscale.Policy {
	return autoscale.Policy{
		Min: f.ScaleMin, Max: f.ScaleMax, High: int(f.ScaleHigh), Low: int(f.ScaleLow), QueueHigh: f.ScaleLineHigh, QueueLow: f.ScaleLineLow,
		GrowCooldown: f.ScaleGrowCooldown, ShrinkCooldown: f.ScaleShrinkCooldown, BootTimeout: f.ScaleBootLimit, Settle: f.ScaleSettle,
	}
}

type providerFlags struct {
	ScaleDir       string   `placeholder:"DIR" help:"For processes: the nodes' data. The default is a folder in --data."`
	ScaleNodeFlags []string `placeholder:"FLAG" help:"For processes: more flags for each node, as in --scale-node-flags=--seats=20,--region=eu."`
	ScaleCommand   string   `placeholder:"PROGRAM" help:"For command: what to call with list, add NAME and remove NAME."`

	KubeDeployment string                `default:"tilecast-node" placeholder:"NAME" help:"For kubernetes: the nodes' Deployment. The default is tilecast-node."`
	KubeNamespace  string                `placeholder:"NAME" help:"Its namespace. The default is this pod's."`
	KubeServer     string                `placeholder:"URL" help:"The API server of another cluster than this pod's."`
	KubeTokenFile  string                `placeholder:"FILE" help:"A bearer token, read again for each request. The default is this pod's."`
	KubeCA         tlsconfig.Authorities `name:"kube-ca" placeholder:"FILE" help:"The API server's certificate authority. The default is this pod's."`
}

func (f scaleFlags) config(dataDir string, log logFlags) control.ScaleConfig {
	return control.ScaleConfig{
		Mode: f.Scale, Policy: f.policy(), Every: f.ScaleEvery, Env: environmentWithoutSecrets(),
		Dir: cmp.Or(f.ScaleDir, filepath.Join(dataDir, "nodes")), Command: f.ScaleCommand,
		NodeFlags: append([]string{"--log-level", log.LogLevel.String(), "--log-format", log.LogFormat}, f.ScaleNodeFlags...),
		Kubernetes: control.KubernetesConfig{
			Deployment: f.KubeDeployment, Namespace: f.KubeNamespace, Server: f.KubeServer, TokenFile: f.KubeTokenFile, CA: f.KubeCA,
		},
	}
}
