import { Anchor, Button, Code, Divider } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { currentAddress } from "@/api/address";
import { singleSignOnUrl, useSignInWays } from "@/api/session";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Tag";
import { Entrance } from "./Entrance";
import { KeyForm, PasswordForm } from "./forms";
import { singleSignOnFailure } from "./singleSignOnFailure";

const HOW_TO_GET_A_KEY = (
  <>
    On the server’s machine, this makes one:
    <br />
    <Code>tellwhy keys create --role admin --name NAME</Code>
  </>
);

const HOW_TO_GET_A_PASSWORD = "For an account, or a new password, ask an admin for a link.";

export function SignIn() {
  const ways = useSignInWays();
  const failure = singleSignOnFailure.useValue();
  const [prefersKey, setPrefersKey] = useState(false);
  const { passwords, single_sign_on: hasProvider } = ways.data ?? {};
  const hasAccounts = passwords || hasProvider;
  const usesKey = prefersKey || (ways.isSuccess && !hasAccounts);

  return (
    <Entrance title="Sign in" footer={usesKey ? HOW_TO_GET_A_KEY : passwords && !hasProvider && HOW_TO_GET_A_PASSWORD}>
      {failure && (
        <Notice tone="bad" icon={<TriangleAlert />}>
          <span role="alert">{failure}</span>
        </Notice>
      )}
      <Loaded query={ways}>
        {() =>
          usesKey ? (
            <KeyForm />
          ) : (
            <>
              {hasProvider && (
                <Button component="a" href={singleSignOnUrl(currentAddress())} td="none">
                  Use single sign-on
                </Button>
              )}
              {hasProvider && passwords && <Divider label="or" color="var(--line)" />}
              {passwords && <PasswordForm isMain={!hasProvider} />}
            </>
          )
        }
      </Loaded>
      {hasAccounts && (
        <Anchor component="button" type="button" fz="xs" onClick={() => setPrefersKey(!prefersKey)}>
          {prefersKey ? "Use an account" : "Use a key"}
        </Anchor>
      )}
    </Entrance>
  );
}
