//go:build !linux

package kube

import "os/exec"

func endWithTest(*exec.Cmd) {}
