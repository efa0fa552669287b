"""Small made-up tables to download, fill in and upload again."""

_TEXTS = {
    "one_label.csv": """\
id,text,label,score
001,My card has been stolen,1,0.94
002,Thank you for your help,0,0.08
003,I cannot sign in and rent is due,1,0.41
004,Please send last year's statement,0,0.55
""",
    "several_labels.csv": """\
id,text,received,true_Urgent,true_Complaint,score_Urgent,score_Complaint
001,My card has been stolen,2025-03-03 09:15,1,0,0.94,0.21
002,Thank you for your help,2025-03-04 11:40,0,0,0.08,0.03
003,Third time asking and rent is due,2025-03-05 16:05,1,1,0.41,0.88
004,Your fees are too high,2025-03-07 08:30,0,1,0.55,0.72
""",
    "several_models.csv": """\
id,label,score_old,score_new,human_decision
001,1,0.71,0.94,1
002,0,0.35,0.08,0
003,1,0.30,0.62,0
004,0,0.66,0.55,0
""",
    "one_class_each.csv": """\
id,true_class,score_Cards,score_Loans,score_Savings
001,Cards,0.80,0.15,0.05
002,Loans,0.10,0.70,0.20
003,Savings,0.20,0.45,0.35
004,Cards,0.55,0.05,0.40
""",
    "label_lists.csv": """\
id,text,labels,Urgent,Complaint
001,My card has been stolen,Urgent,0.94,0.21
002,Thank you for your help,,0.08,0.03
003,Third time asking and rent is due,Urgent;Complaint,0.41,0.88
004,Your fees are too high,Complaint,0.55,0.72
""",
    "long.csv": """\
id,label,truth,score
001,Urgent,1,0.94
001,Complaint,0,0.21
002,Urgent,0,0.55
002,Complaint,1,0.72
""",
}

TEMPLATES: dict[str, bytes] = {name: text.encode() for name, text in _TEXTS.items()}
