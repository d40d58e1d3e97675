// Where a device might reach `coppice web`.

const DEFAULT_PORT = 7420;

/** The likeliest first. A name with no port is usually a tunnel that ends TLS, such as Tailscale's. */
export function addresses(hosts: string[], port: number | null, here: string | null) {
  const allowed = hosts.flatMap((host) =>
    (/:\d+$/.test(host) ? ["http", "https"] : ["https", "http"]).map((scheme) => `${scheme}://${host}`),
  );
  const all = [...new Set([...allowed, ...(here ? [here] : []), `http://127.0.0.1:${port ?? DEFAULT_PORT}`])];
  // An address that this page came by is known to work.
  return here && !isLoopback(here) ? [here, ...all.filter((other) => other !== here)] : all;
}

export const isLoopback = (address: string) => /^https?:\/\/(127\.0\.0\.1|localhost|\[::1\])(:|$)/.test(address);

/** People paste the whole address that their tunnel printed. */
export const hostIn = (typed: string) =>
  typed
    .trim()
    .toLowerCase()
    .replace(/^https?:\/\//, "")
    .replace(/[/#].*$/, "");
