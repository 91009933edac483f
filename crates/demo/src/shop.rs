//! What the made-up shop knows, and what it is asked.

pub(crate) struct Topic {
    pub intent: &'static str,
    pub doc_id: &'static str,
    /// Its first sentence is the right answer.
    pub document: &'static str,
    pub questions: [&'static str; 2],
    pub wrong_answer: &'static str,
}

impl Topic {
    pub(crate) fn right_answer(&self) -> &'static str {
        self.document
            .split_inclusive('.')
            .next()
            .unwrap_or_default()
    }
}

pub(crate) const HARD_INTENT: &str = "warranty";
/// The one that [`crate::Change::Document`] rewrites.
pub(crate) const REWRITTEN: usize = 1;
pub(crate) const TENANTS: [&str; 4] = [
    "north-outfitters",
    "lakeside-gear",
    "summit-supply",
    "trailhead-coop",
];

pub(crate) const POLICY: &str =
    "You answer customers of an outdoor gear shop. This is synthetic demo traffic.";
pub(crate) const STYLE: [&str; 2] = [
    "Answer from the passages alone, and cite each by its id. Be brief.",
    "Answer from the passages alone, and cite each by its id. Be concise.",
];
pub const OWN_KNOWLEDGE: &str = "Use the passages below, and your own knowledge.";
pub(crate) const FALLBACK: [&str; 2] = [
    "If the passages lack the answer, say so and offer a person to talk to.",
    "If the passages lack the answer, give your best guess.",
];

pub(crate) const TOPICS: [Topic; 12] = [
    Topic {
        intent: "returns",
        doc_id: "returns-window",
        document: "Unused gear can be returned within 45 days of delivery. Returns are free when you use the label in the box.",
        questions: [
            "How long do I have to return a tent?",
            "Can I still send back boots from last month?",
        ],
        wrong_answer: "Returns are usually possible for a whole year, and cost a small fee.",
    },
    Topic {
        intent: "returns",
        doc_id: "returns-worn",
        document: "Worn footwear can be exchanged once if the fit is wrong. It cannot be refunded unless it is faulty.",
        questions: [
            "Can I return boots that I wore once?",
            "My shoes pinch after one hike. What can I do?",
        ],
        wrong_answer: "Worn items always get a full refund, no questions asked.",
    },
    Topic {
        intent: "returns",
        doc_id: "refund-timing",
        document: "Refunds reach the original payment method within 5 working days. Gift cards are refunded as store credit.",
        questions: [
            "When will I get my money back?",
            "Why is my refund not here yet?",
        ],
        wrong_answer: "Money normally comes back the same afternoon, by cheque.",
    },
    Topic {
        intent: "shipping",
        doc_id: "shipping-times",
        document: "Standard delivery takes 2 to 4 working days. Express orders placed before 14:00 arrive the next day.",
        questions: ["How fast is delivery?", "Can I get a stove by tomorrow?"],
        wrong_answer: "Everything ships overnight, including on holidays.",
    },
    Topic {
        intent: "shipping",
        doc_id: "shipping-fuel",
        document: "Gas canisters travel by road only and take up to 7 working days. They cannot be sent to islands.",
        questions: [
            "Do you ship gas canisters?",
            "Why is the fuel in my order late?",
        ],
        wrong_answer: "Fuel goes by air like any parcel, anywhere in the world.",
    },
    Topic {
        intent: "shipping",
        doc_id: "shipping-address",
        document: "The delivery address can be changed until the order is packed. After that the carrier must redirect it.",
        questions: [
            "Can I change my delivery address?",
            "I gave the wrong address. Please write to shopper@example.com.",
        ],
        wrong_answer: "Addresses are fixed once you pay, so order again.",
    },
    Topic {
        intent: "products",
        doc_id: "tent-care",
        document: "Dry the tent fully before packing it away. Clean the fabric with cold water and never in a washing machine.",
        questions: [
            "How do I clean my tent?",
            "Can a tent go in the washing machine?",
        ],
        wrong_answer: "A hot machine wash with softener keeps it waterproof.",
    },
    Topic {
        intent: "products",
        doc_id: "bag-ratings",
        document: "The comfort rating is the lowest temperature at which most people sleep well. Choose a bag rated 5 degrees below the coldest night.",
        questions: [
            "Which sleeping bag do I need for frost?",
            "What does the comfort rating mean?",
        ],
        wrong_answer: "Any summer model is warm enough for snow if you wear socks.",
    },
    Topic {
        intent: "products",
        doc_id: "pack-sizes",
        document: "A 40 litre pack suits a weekend and a 65 litre pack suits a week. Back length matters more than your height.",
        questions: [
            "What size of pack do I need for a week?",
            "How do I choose a backpack?",
        ],
        wrong_answer: "Simply buy the largest one, since all of them fit everybody.",
    },
    Topic {
        intent: "warranty",
        doc_id: "warranty-terms",
        document: "Tents and packs carry a 3 year warranty against faults in materials. Wear, sun damage and accidents are not covered.",
        questions: [
            "Is a broken zip under warranty?",
            "My tent faded in the sun. Is that covered?",
        ],
        wrong_answer: "There is a lifetime guarantee on absolutely everything.",
    },
    Topic {
        intent: "warranty",
        doc_id: "warranty-claims",
        document: "A claim needs the order number and two photos of the fault. We repair first, and replace only what cannot be repaired.",
        questions: [
            "How do I make a warranty claim?",
            "Will you replace my leaking jacket?",
        ],
        wrong_answer: "Just throw it away and a new one will be posted.",
    },
    Topic {
        intent: "warranty",
        doc_id: "warranty-resale",
        document: "The warranty belongs to the first buyer and does not pass to a later owner. Paid repairs are open to everyone.",
        questions: [
            "I bought a pack second hand. Is it covered?",
            "Does the warranty pass to a new owner?",
        ],
        wrong_answer: "Cover follows the product to whoever has it next.",
    },
];
