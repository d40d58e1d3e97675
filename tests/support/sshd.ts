// A real sshd on loopback, with keys of its own, behind a relay that the test can cut.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { onTestFinished } from "vitest";
import { BUILD, IS_ROOT, which } from "./world.ts";

/** Makes `far` reachable from `near` as the host `box`. */
export async function sshHost(near, far) {
  const folder = `${far.root}/ssh`;
  fs.mkdirSync(folder);
  for (const key of ["host", "user"])
    execFileSync(which("ssh-keygen"), ["-q", "-t", "ed25519", "-N", "", "-f", `${folder}/${key}`]);
  const variables = Object.entries({ ...far.env, PATH: `${BUILD}:${far.bin}` }).map(
    ([name, value]) => `${name}=${value}`,
  );
  const settings = [
    `HostKey ${folder}/host`,
    `AuthorizedKeysFile ${folder}/user.pub`,
    "StrictModes no\nUsePAM no\nPasswordAuthentication no\nPermitUserRC no",
    `SetEnv HOME=${far.env.HOME}`,
    // The far world's environment, and a line of the kind that a shell's profile prints.
    `ForceCommand echo Welcome; exec /usr/bin/env -i ${variables.join(" ")} $SSH_ORIGINAL_COMMAND`,
  ];
  fs.writeFileSync(`${folder}/config`, `${settings.join("\n")}\n`);
  if (IS_ROOT) fs.mkdirSync("/run/sshd", { recursive: true });

  const link = { isDown: false, shouldCut: null, connections: 0, open: new Set() };
  const server = net.createServer((socket) => {
    if (link.isDown) return socket.destroy();
    link.connections++;
    const sshd = spawn("/usr/sbin/sshd", ["-i", "-f", `${folder}/config`], { stdio: ["pipe", "pipe", "ignore"] });
    socket.on("error", () => {}).pipe(sshd.stdin.on("error", () => {}));
    sshd.stdout.on("data", (data) => (link.shouldCut?.() ? cut() : socket.write(data))).on("end", () => socket.end());
    link.open.add(socket.on("close", () => sshd.stdin.end()));
  });
  function cut() {
    link.shouldCut = null;
    for (const socket of link.open) socket.destroy();
    link.open.clear();
  }
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    cut();
    server.close();
  });

  const options = [
    "BatchMode=yes",
    "StrictHostKeyChecking=no",
    "UserKnownHostsFile=/dev/null",
    "IdentitiesOnly=yes",
    "LogLevel=ERROR",
  ];
  const command = [
    which("ssh"),
    "-F",
    "/dev/null",
    "-i",
    `${folder}/user`,
    "-p",
    String(server.address().port),
    ...options.flatMap((option) => ["-o", option]),
    "127.0.0.1",
  ];
  near.config(`[hosts.box]\ncommand = ${JSON.stringify(command)}\nrepo = "${far.repo}"`);
  return Object.assign(link, { cut });
}
