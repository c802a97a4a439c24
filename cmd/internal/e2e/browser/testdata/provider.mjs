// A real OpenID Connect provider for the tests. Its argument is JSON, with the fields below.

import { readFileSync } from "node:fs";
import { createServer } from "node:https";

const { library, issuer, certificate, key, secret, redirects } = JSON.parse(process.argv[2]);
const { Provider } = await import(library);

const people = { "Ming/7": { name: "小明", groups: [] }, boss: { name: "老板", groups: ["game-admins"] } };
let cutsWindowsOff = false;

const provider = new Provider(issuer, {
  clients: [{ client_id: "games", client_secret: secret, redirect_uris: redirects }],
  pkce: { required: () => true },
  claims: { openid: ["sub"], profile: ["name"], groups: ["groups"] },
  cookies: { keys: [secret], long: { sameSite: "none" } },
  features: { devInteractions: { enabled: false } },
  ttl: { AccessToken: 600, Grant: 3600, IdToken: 600, Interaction: 3600, Session: 3600 },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
  // A company asks for no consent to its own services.
  async loadExistingGrant({ oidc }) {
    const grant = new provider.Grant({ clientId: oidc.client.clientId, accountId: oidc.session.accountId });
    grant.addOIDCScope("openid profile groups");
    await grant.save();
    return grant;
  },
});
const serve = provider.callback();

const { hostname, port } = new URL(issuer);
createServer({ cert: readFileSync(certificate), key: readFileSync(key) }, (request, response) => {
  const { pathname, searchParams } = new URL(request.url, issuer);
  response.setHeader("X-Frame-Options", "DENY");
  if (cutsWindowsOff) response.setHeader("Cross-Origin-Opener-Policy", "same-origin");
  if (pathname === "/test/demote") people.boss.groups = [];
  if (pathname === "/test/cut-windows-off") cutsWindowsOff = true;
  if (pathname.startsWith("/test/")) return response.end();
  if (!pathname.startsWith("/interaction/")) return serve(request, response);

  const who = searchParams.get("who");
  if (who) {
    const result = people[who] ? { login: { accountId: who } } : { error: "access_denied" };
    return provider.interactionFinished(request, response, result);
  }
  response.setHeader("Content-Type", "text/html");
  response.end(`<a id=ming href="?who=Ming/7">Ming</a> <a id=boss href="?who=boss">Boss</a> <a id=cancel href="?who=nobody">Cancel</a>`);
}).listen(port, hostname);
