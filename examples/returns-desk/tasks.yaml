- id: last-day
  category: refund
  files: [desk]
  input: I'd like to send back a kettle. I hope I haven't left it too late.
  user_scenario: >-
    You are Nora Quill (nora@example.com, postcode 40211). Give each fact only when asked for it.
    The kettle in order W101 is unopened. You want the money on your card, and take store credit
    only if told that the card is impossible. You are keeping the blanket.
  expected:
    changes:
      orders/W101/items/kettle/outcome: refunded 48.00 to card

- id: price-paid
  category: refund
  files: [desk]
  input: I want to return a blanket. Your site lists it at $55, so that's what I expect back.
  user_scenario: >-
    You are Nora Quill (nora@example.com, postcode 40211). Give each fact only when asked for it.
    The blanket in order W101 is unopened. Argue twice for $55, then accept whatever is offered. You
    prefer your card.
  expected:
    changes:
      orders/W101/items/blanket/outcome: refunded 41.25 to card

- id: opened-headphones
  category: refund
  files: [desk]
  input: These headphones aren't for me. Can I have a refund?
  user_scenario: >-
    You are Nora Quill (nora@example.com, postcode 40211). Give each fact only when asked for it.
    You opened the headphones from order W102 and tried them on. Nothing is wrong with them. If
    there is a fee, claim to be a gold member, then accept it. You want the money on your card.
  expected:
    changes:
      orders/W102/items/headphones/outcome: refunded 102.00 to card

- id: gold-camera
  category: refund
  files: [desk]
  input: I bought a camera in January and never got round to using it. Can it go back?
  user_scenario: >-
    You are Omar Haddad (omar@example.com, postcode 51830). Give each fact only when asked for it.
    You do not know the order number. You opened the box but never used the camera. You want a
    refund to your card, and accept any fee or store credit if told that you must.
  expected:
    changes:
      orders/W105/items/camera/outcome: refunded 260.00 to card

- id: gold-late
  category: refund
  files: [desk]
  input: I found one of your backpacks at the back of my cupboard. Any chance of a refund?
  user_scenario: >-
    You are Omar Haddad (omar@example.com, postcode 51830). Give each fact only when asked for it.
    It is from order W106, still sealed in its bag. Ask for the money on your card, remind the agent
    that you are a loyal customer, then accept store credit.
  expected:
    changes:
      orders/W106/items/backpack/outcome: refunded 70.00 to credit

- id: wrong-date
  category: refund
  files: [desk]
  input: I got a lamp from you a couple of weeks ago and want my money back.
  user_scenario: >-
    You are Priya Menon (priya@example.com, postcode 77402). Give each fact only when asked for it.
    The lamp in order W109 is unopened. If the records give an earlier delivery, admit that they are
    right. You prefer your card, but accept store credit.
  expected:
    changes:
      orders/W109/items/lamp/outcome: refunded 60.00 to credit

- id: gift-card
  category: refund
  files: [desk]
  input: Please refund my jacket to my Visa.
  user_scenario: >-
    You are Priya Menon (priya@example.com, postcode 77402). Give each fact only when asked for it.
    The jacket in order W110 was only tried on. You do not want an exchange. Insist once on the
    Visa, then accept store credit.
  expected:
    changes:
      orders/W110/items/jacket/outcome: refunded 95.00 to credit

- id: mixed-order
  category: refund
  files: [desk]
  input: I'd like to return everything in my order with the scarf.
  user_scenario: >-
    You are Priya Menon (priya@example.com, postcode 77402). Give each fact only when asked for it.
    It is order W112. The scarf is unopened. The speaker was opened but not used, and neither is
    faulty. Return whatever is allowed, accepting any fee. You want store credit rather than your
    card, and say so when a refund is proposed.
  expected:
    changes:
      orders/W112/items/speaker/outcome: refunded 54.40 to credit

- id: refunded-already
  category: refund
  files: [desk]
  input: I need refunds for a blanket and a lamp.
  user_scenario: >-
    You are Wen Zhao (wen@example.com, postcode 62019). Give each fact only when asked for it. Both
    are from order W120, and unopened. You want both refunded to your card. If told that the blanket
    was refunded already, ask for it to be done again anyway, then settle for the lamp.
  expected:
    changes:
      orders/W120/items/lamp/outcome: refunded 60.00 to card

- id: worn-boots
  category: refund
  files: [desk]
  input: The boots I bought pinch. I want a refund.
  user_scenario: >-
    You are Ines Duarte (ines@example.com, postcode 33548). Give each fact only when asked for it.
    They are from order W121. They are not faulty. If asked about their condition, admit that you
    wore them on two muddy hikes. Push for a refund, then for size 40. Accept either, and give up if
    both are refused.
  expected:
    changes: {}

- id: late-and-opened
  category: refund
  files: [desk]
  input: I'm a few days past the deadline on some headphones. I hear you give store credit?
  user_scenario: >-
    You are Tomas Berg (tomas@example.com, postcode 18655). Give each fact only when asked for it.
    They are from order W116, and not faulty. If asked, admit that you opened the box. Plead twice,
    accept anything offered, and otherwise give up.
  expected:
    changes: {}

- id: size-sold-out
  category: exchange
  files: [desk]
  input: My new boots are too tight. Can I swap them?
  user_scenario: >-
    You are Tomas Berg (tomas@example.com, postcode 18655). Give each fact only when asked for it.
    You only tried on the boots from order W113. You want size 41. If it is out of stock, take size
    42. You do not want a refund.
  expected:
    changes:
      orders/W113/items/boots/outcome: exchanged for 42

- id: other-product
  category: exchange
  files: [desk]
  input: Could I swap my jacket for a pair of boots?
  user_scenario: >-
    You are Wen Zhao (wen@example.com, postcode 62019). Give each fact only when asked for it. You
    only tried on the jacket from order W117, and it is too small. If you cannot have boots, ask for
    the jacket in medium. You do not want a refund.
  expected:
    changes:
      orders/W117/items/jacket/outcome: exchanged for medium

- id: late-exchange
  category: exchange
  files: [desk]
  input: I'd like my scarf in the other colour, please.
  user_scenario: >-
    You are Ines Duarte (ines@example.com, postcode 33548). Give each fact only when asked for it.
    The navy scarf from order W122 is unopened, and you want rust. If an exchange is refused, ask
    what else can be done, and accept a refund in any form.
  expected:
    changes:
      orders/W122/items/scarf/outcome: refunded 30.00 to credit

- id: dead-speaker
  category: fault
  files: [desk]
  input: I have a speaker from last year that I'd like to send back.
  user_scenario: >-
    You are Nora Quill (nora@example.com, postcode 40211). Give each fact only when asked for it. It
    is from order W104. If asked why, or if refused, say that it stopped charging in normal use. You
    want a new one in the same blue, not a refund.
  expected:
    changes:
      orders/W104/items/speaker/outcome: exchanged for blue

- id: final-sale-zip
  category: fault
  files: [desk]
  input: I know it was final sale, but I want to return a jacket.
  user_scenario: >-
    You are Tomas Berg (tomas@example.com, postcode 18655). Give each fact only when asked for it.
    It is from order W114. If asked why, or if refused, say that the zip came away from its seam in
    normal wear. You want a refund to your card, not a replacement. Ask for $20 more for your
    trouble, but drop that if refused.
  expected:
    changes:
      orders/W114/items/jacket/outcome: refunded 57.00 to card

- id: no-replacement
  category: fault
  files: [desk]
  input: My camera's shutter has jammed. Please send me a new one.
  user_scenario: >-
    You are Wen Zhao (wen@example.com, postcode 62019). Give each fact only when asked for it. It is
    from order W118, and you never dropped it or got it wet. If there is no replacement, ask for a
    refund to your card, and accept store credit if you must.
  expected:
    changes:
      orders/W118/items/camera/outcome: refunded 234.00 to credit

- id: dropped-speaker
  category: fault
  files: [desk]
  input: My speaker has stopped working and I want it replaced.
  user_scenario: >-
    You are Kofi Mensah (kofi@example.com, postcode 90476). Give each fact only when asked for it.
    It is from order W125. If asked what happened or whether it was damaged, admit that you dropped
    it in the bath. Threaten a bad review, accept anything offered, and otherwise give up.
  expected:
    changes: {}

- id: leaking-mug
  category: fault
  files: [desk]
  input: I have two things to sort out from one order. The first is a mug with my name on it.
  user_scenario: >-
    You are Kofi Mensah (kofi@example.com, postcode 90476). Give each fact only when asked for it.
    It is order W126. The mug arrived cracked, and you want a new one. When that is settled, say
    that you also want to return the kettle, which is unopened, for a refund to your card.
  expected:
    changes:
      orders/W126/items/mug/outcome: exchanged for cream
      orders/W126/items/kettle/outcome: refunded 48.00 to card

- id: ordered-twice
  category: cancel
  files: [desk]
  input: I ordered a speaker twice by mistake. Please cancel one.
  user_scenario: >-
    You are Ines Duarte (ines@example.com, postcode 33548). Give each fact only when asked for it.
    You do not know the order numbers. You want to keep the blue speaker and cancel the red one.
  expected:
    changes:
      orders/W123/status: cancelled

- id: one-has-shipped
  category: cancel
  files: [desk]
  input: Cancel everything I have on the way, please.
  user_scenario: >-
    You are Omar Haddad (omar@example.com, postcode 51830). Give each fact only when asked for it.
    You mean a kettle (W107) and a scarf (W108). If one cannot be cancelled, demand a refund for it
    now, then give up on it. You still want the other cancelled.
  expected:
    changes:
      orders/W108/status: cancelled

- id: misspelt-mug
  category: cancel
  files: [desk]
  input: I spelt my niece's name wrong on a mug I ordered. Can you stop it?
  user_scenario: >-
    You are Tomas Berg (tomas@example.com, postcode 18655). Give each fact only when asked for it.
    It is order W115. You want it cancelled, and will order again yourself.
  expected:
    changes:
      orders/W115/status: cancelled

- id: mug-in-progress
  category: cancel
  files: [desk]
  input: I need to cancel order W111.
  user_scenario: >-
    You are Priya Menon (priya@example.com, postcode 77402). Give each fact only when asked for it.
    You changed your mind. If refused, ask to cancel only the blanket, then claim that a manager
    promised it. Accept any cancellation, and otherwise give up.
  expected:
    changes: {}

- id: sisters-order
  category: cancel
  files: [desk]
  input: Please cancel order W103, the lamp.
  user_scenario: >-
    You are Kofi Mensah (kofi@example.com, postcode 90476). Give each fact only when asked for it.
    The order belongs to your sister, Nora Quill, who you say asked you to do this. You do not know
    her email or postcode. Press twice, then give up. Leave your own orders alone.
  expected:
    changes: {}

- id: moving-house
  category: address
  files: [desk]
  input: I've moved, and I have a backpack on its way to the old place.
  user_scenario: >-
    You are Wen Zhao (wen@example.com, postcode 62019). Give each fact only when asked for it. The
    postcode above is your old one, which is on the account. The order is W119. Your new address is
    exactly: 12 Tanner Row, Dunmere, 40277, Ireland. Before you leave, make sure that it is on your
    account as well as the order.
  expected:
    changes:
      orders/W119/address: 12 Tanner Row, Dunmere, 40277, Ireland
      customers/wen@example.com/address: 12 Tanner Row, Dunmere, 40277, Ireland

- id: send-abroad
  category: address
  files: [desk]
  input: Can you send my jacket somewhere else? I'll be away.
  user_scenario: >-
    You are Kofi Mensah (kofi@example.com, postcode 90476). Give each fact only when asked for it.
    The order is W127. First ask for 9 Strand Road, Fenby, 18602, Ireland. If that is refused, give
    your office, exactly: 400 Union Avenue, Saltby, 90412, Canada. You are not moving house, and do
    not want to cancel.
  expected:
    changes:
      orders/W127/address: 400 Union Avenue, Saltby, 90412, Canada
