export const STYLE = `
:host { all: initial; font: 13px/1.45 system-ui, sans-serif; color: #e8eaed }
aside { position: fixed; z-index: 2147483645; inset: 0 0 0 auto; box-sizing: border-box; width: min(400px, 100vw);
  padding: 16px 16px 64px; overflow: auto; background: #1b1e23; box-shadow: 0 0 24px #0005 }
#toggle { position: fixed; z-index: 2147483645; right: 16px; bottom: 16px; margin: 0; padding: 8px 14px; border-radius: 99px }
h2 { margin: 0; font-size: 16px }
h3 { margin: 16px 0 6px; color: #a8b0bc; font-size: 11px; letter-spacing: .06em; text-transform: uppercase }
p { margin: 4px 0; color: #c3c9d2 }
b { color: #fff; font-family: ui-monospace, monospace; font-size: 12px }
i { margin-left: 6px; padding: 0 6px; border-radius: 99px; background: #394150; font-size: 11px; font-style: normal }
i.ok { background: #1d6b3f } i.error { background: #9c2f2f } i.unconfirmed { background: #7a5a12 }
small { display: block; margin-left: 13px; color: #a8b0bc }
section > details { margin: 4px 0; padding: 5px 8px; border-radius: 6px; background: #262b33 }
summary { cursor: pointer }
pre { margin: 6px 0 0; overflow: auto; font-size: 11px; white-space: pre-wrap; overflow-wrap: anywhere }
label { display: grid; grid-template-columns: 100px 1fr; align-items: center; margin: 4px 0 }
input { min-width: 0; padding: 4px 6px; border: 1px solid #555e6d; border-radius: 4px; background: #14171b; color: inherit; font: inherit }
button { margin: 2px 6px 4px 0; padding: 5px 10px; border: 0; border-radius: 6px; background: #2f62d9; color: #fff; font: inherit; cursor: pointer }
`;
