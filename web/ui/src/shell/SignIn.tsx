import { setToken, token } from "../api/client";

export function SignIn() {
  const submit = (e: SubmitEvent) => {
    e.preventDefault();
    const form = new FormData(e.target as HTMLFormElement);
    setToken(String(form.get("token")).trim(), form.has("lasting"));
    location.reload();
  };
  return (
    <form class="card sign-in" onSubmit={submit}>
      <img src="/icon.svg" alt="" />
      <h1>Sign in to BizGuard</h1>
      <p class="muted">Give a token from <code>bizguard serve token</code> or from your identity provider. The demo prints links that sign you in.</p>
      {token() && <p class="notice bad" role="alert">The server did not accept that token.</p>}
      <input name="token" type="password" aria-label="Token" placeholder="Token" required autofocus />
      <label><input name="lasting" type="checkbox" /> Stay signed in on this browser</label>
      <button class="primary">Sign in</button>
    </form>
  );
}
