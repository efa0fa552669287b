# A synthetic subject line is an opening and an ending. {ref}, {card} and {amount} become numbers.

# Openings for an email whose topic the model sees.
topics:
  Auto Generated:
    - "Automatic reply: out of office"
    - "Undeliverable: your statement"
    - "Read receipt: your new card"
    - "Delivery delayed: message {ref}"
    - "Mailbox full: message returned"
    - "Ticket {ref} has been logged"
    - "Remittance advice {ref}"
    - "Scheduled report {ref} is ready"
  Payments:
    - "Transfer of £{amount} not received"
    - "Direct debit taken twice"
    - "Change to my standing order"
    - "Refund of £{amount} still pending"
    - "Sending £{amount} abroad"
    - "Payment {ref} went astray"
    - "Salary not showing in my account"
    - "Cheque for £{amount} not cleared"
  Cards:
    - "Card ending {card} was declined"
    - "Replacement card has not come"
    - "Cash machine kept my card"
    - "PIN reminder for card {card}"
    - "Contactless has stopped working"
    - "Using my card on holiday"
    - "Lost my card ending {card}"
    - "Raising the limit on card {card}"
  Account Changes:
    - "New address from next month"
    - "Updating my phone number"
    - "Adding a joint account holder"
    - "Closing savings account {ref}"
    - "Change of surname on my account"
    - "Switching to paperless statements"
    - "New signatory for our club"
    - "Moving to a student account"

# Openings for an email whose topic the model misses.
vague:
  - "Following up on our phone call"
  - "About your letter, ref {ref}"
  - "Re: a message from your bank"
  - "A question about my account"

# Openings for an email with no topic.
other:
  - "Branch opening hours"
  - "Question about mortgage rates"
  - "Booking an appointment"
  - "Copy of my interest certificate"
  - "Cannot sign in to online banking"

# Endings, by tone.
endings:
  robot:
    - "do not reply"
    - "no action needed"
    - "system notice"
    - "sent automatically"
  calm:
    - "please advise"
    - "quick question"
    - "can you help?"
    - "details attached"
    - "thank you"
  urgent:
    - "need help today"
    - "I suspect fraud"
    - "please call me now"
    - "URGENT please"
  quietly urgent:
    - "rent is due at noon"
    - "I fly out tonight"
    - "this was not me"
  only loud:
    - "important!!"
    - "not urgent at all"
    - "ASAP if you can"
    - "priority customer"
  complaint:
    - "very disappointed"
    - "formal complaint"
    - "third time of asking"
    - "poor service"
