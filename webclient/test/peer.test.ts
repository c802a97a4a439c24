import assert from "node:assert/strict";
import { test } from "node:test";
import { agentNeeds, isRelayed, type Statistic, stunOnly, useServers } from "../src/transport/peer.ts";

test("the first server that speaks UDP is asked for the outside address", () => {
  const urls = (...urls: string[]) => stunOnly([{ urls, username: "u", credential: "c" }]);
  assert.deepEqual(urls("turns:a:443", "turn:a:1?transport=tcp", "turn:[::1]:2?transport=udp", "turn:b"), [
    { urls: ["stun:[::1]:2"] },
  ]);
  assert.deepEqual(urls("turn:a:1?transport=tcp"), []);
});

test("only candidates that an agent can use cost a request", () => {
  const needs = (protocol: string, address: string, kind: string) =>
    agentNeeds(`candidate:1 1 ${protocol} 2122260223 ${address} 50000 typ ${kind} generation 0`);
  assert.ok(needs("udp", "203.0.113.7", "srflx") && needs("UDP", "2001:db8::7", "host"));
  assert.ok(needs("udp", "192.168.1.2", "relay"));
  assert.ok(!needs("udp", "0a1b.local", "host") && !needs("udp", "172.20.0.2", "srflx"));
  assert.ok(!needs("tcp", "203.0.113.7", "host"));
});

test("the path follows the selected pair, as each browser reports it", () => {
  const report = (local: Partial<Statistic>, remote: string, firefox = false): Statistic[] => [
    firefox ? { id: "transport" } : { id: "transport", selectedCandidatePairId: "pair" },
    { id: "spare", localCandidateId: "unused", remoteCandidateId: "remote" },
    { id: "pair", localCandidateId: "local", remoteCandidateId: "remote", selected: firefox || undefined },
    { id: "unused", candidateType: "relay", relayProtocol: "tcp" },
    { id: "local", ...local },
    { id: "remote", candidateType: remote },
  ];
  assert.ok(!isRelayed(report({ candidateType: "srflx" }, "host")));
  assert.ok(isRelayed(report({ candidateType: "relay" }, "host", true)));
  assert.ok(isRelayed(report({ candidateType: "prflx", relayProtocol: "udp" }, "host")));
  assert.ok(isRelayed(report({ candidateType: "host" }, "relay")));
  assert.ok(!isRelayed([]));
});

test("a browser that throws on a URL's query still gets STUN and the relays that need none", (t) => {
  t.mock.method(console, "warn", () => {});
  const urls = ["turn:a:1?transport=udp", "turn:a:1?transport=tcp", "turns:a:2?transport=tcp"];
  const given = (refused: RegExp) => {
    let accepted: string[] = [];
    useServers([{ urls: ["stun:a:1"] }, { urls }], (servers) => {
      const all = servers.flatMap((server) => server.urls);
      if (all.some((url) => refused.test(url))) throw new SyntaxError("bad URL");
      accepted = all;
    });
    return accepted;
  };
  assert.deepEqual(given(/^$/), ["stun:a:1", "turn:a:1", "turn:a:1?transport=tcp", "turns:a:2"]);
  assert.deepEqual(given(/\?/), ["stun:a:1", "turn:a:1", "turns:a:2"]);
  assert.deepEqual(given(/^turn/), ["stun:a:1"]);
});
